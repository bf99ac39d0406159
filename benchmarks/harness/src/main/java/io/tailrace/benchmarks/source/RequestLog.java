package io.tailrace.benchmarks.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Counts Tailrace's lines in the file of the simulator's {@code --log-sql}. */
public final class RequestLog {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The SQL of each request, and the number of logins. */
  public record Counts(List<String> requests, int logins) {
    public int roundTrips() {
      return requests.size();
    }
  }

  private final Path file;
  private long offset;

  public RequestLog(Path file) {
    this.file = file;
  }

  /** What has been logged since the last call. */
  public Counts take() throws IOException {
    byte[] added;
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      added = new byte[Math.toIntExact(in.length() - offset)];
      in.seek(offset);
      in.readFully(added);
    }
    int whole = added.length;
    while (whole > 0 && added[whole - 1] != '\n') {
      whole--;
    }
    offset += whole;
    List<String> requests = new ArrayList<>();
    int logins = 0;
    for (String line : new String(added, 0, whole, UTF_8).lines().toList()) {
      JsonNode request = JSON.readTree(line);
      if (request.path("program").asText().equals("tailrace")) {
        if (request.has("login")) {
          logins++;
        } else {
          requests.add(request.path("sql").asText());
        }
      }
    }
    return new Counts(requests, logins);
  }
}
