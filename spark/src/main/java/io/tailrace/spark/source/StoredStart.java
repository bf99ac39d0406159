package io.tailrace.spark.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The offset at which a checkpoint began. Spark records only where batches end, so without it a
 * replay of the first batch would look up {@code latest} again and skip what came in between.
 */
final class StoredStart {
  private static final int FORMAT_VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final Configuration hadoop;

  /** The folder is the source's own: {@code sources/<n>} under the checkpoint. */
  StoredStart(String folder, Configuration hadoop) {
    this.file = new Path(folder, "start.json");
    this.hadoop = hadoop;
  }

  boolean exists() {
    try {
      return file.getFileSystem(hadoop).exists(file);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The stored start, unless {@code startingLsn} was changed before any batch was planned. */
  LsnOffset get(String startingLsn, Supplier<LsnOffset> resolve) {
    try {
      FileSystem files = file.getFileSystem(hadoop);
      if (files.exists(file)) {
        JsonNode stored = read(files);
        if (stored.path("startingLsn").asText().equals(startingLsn)
            || files.exists(new Path(file.getParent(), "../../offsets/0"))) {
          return LsnOffset.parse(stored.path("offset").asText());
        }
      }
      LsnOffset start = resolve.get();
      write(
          files,
          JSON.createObjectNode()
              .put("format_version", FORMAT_VERSION)
              .put("startingLsn", startingLsn)
              .put("offset", start.json()));
      return start;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private JsonNode read(FileSystem files) throws IOException {
    try (InputStream in = files.open(file)) {
      JsonNode stored = JSON.readTree(in);
      if (stored.path("format_version").asInt() > FORMAT_VERSION) {
        throw new TailraceException(
            ErrorCode.FORMAT_TOO_NEW,
            "A newer Tailrace wrote %s.".formatted(file),
            "Upgrade Tailrace.");
      }
      return stored;
    } catch (JsonProcessingException unreadable) {
      throw new TailraceException(
          ErrorCode.STATE_DAMAGED,
          "%s is damaged.".formatted(file),
          "Start a new checkpoint.",
          unreadable);
    }
  }

  private void write(FileSystem files, JsonNode content) throws IOException {
    Path temporary = file.suffix(".tmp");
    try (OutputStream out = files.create(temporary, true)) {
      out.write(JSON.writeValueAsBytes(content));
    }
    files.delete(file, false);
    if (!files.rename(temporary, file)) {
      throw new IOException("Could not rename %s to %s".formatted(temporary, file));
    }
  }
}
