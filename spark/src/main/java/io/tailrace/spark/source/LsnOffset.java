package io.tailrace.spark.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import org.apache.spark.sql.connector.read.streaming.Offset;

/**
 * The last LSN that is processed, and its commit time. Spark compares offsets by their text, so it
 * is written to the space as the Python package writes it, and one that was read keeps its own.
 */
final class LsnOffset extends Offset {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  private final Lsn lsn;
  private final Optional<Instant> time;
  private final String json;

  private LsnOffset(Lsn lsn, Optional<Instant> time, String json) {
    this.lsn = lsn;
    this.time = time;
    this.json = json;
  }

  static LsnOffset of(Lsn lsn, Optional<Instant> time) {
    return new LsnOffset(
        lsn,
        time,
        "{\"lsn\": \"%s\", \"commit_ts\": \"%s\"}"
            .formatted(lsn, time.map(TIME::format).orElse("")));
  }

  static LsnOffset of(Position commit) {
    return of(commit.lsn(), Optional.ofNullable(commit.serverTime()).map(known -> commit.time()));
  }

  static LsnOffset parse(String json) {
    try {
      JsonNode fields = JSON.readTree(json);
      return new LsnOffset(
          Lsn.parse(fields.path("lsn").asText()),
          Optional.of(fields.path("commit_ts").asText(""))
              .filter(text -> !text.isEmpty())
              .map(text -> LocalDateTime.parse(text).toInstant(ZoneOffset.UTC)),
          json);
    } catch (JsonProcessingException | IllegalArgumentException | DateTimeException unreadable) {
      throw new TailraceException(
          ErrorCode.STATE_DAMAGED,
          "The checkpoint has the offset %s, which is not one of mssql_cdc.".formatted(json),
          "Give this query a checkpointLocation of its own.",
          unreadable);
    }
  }

  Lsn lsn() {
    return lsn;
  }

  /** Empty where the LSN is no commit's own. */
  Optional<Instant> time() {
    return time;
  }

  @Override
  public String json() {
    return json;
  }
}
