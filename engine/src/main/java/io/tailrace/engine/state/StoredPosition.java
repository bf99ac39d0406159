package io.tailrace.engine.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** A {@link Position} inside a stored record. */
public record StoredPosition(
    Lsn lsn, Instant time, @Nullable LocalDateTime serverTime, Instant completeThrough) {

  /** Migrates each position in a record of format 1. */
  public static void addCompleteThrough(ObjectNode record) {
    for (JsonNode position : record.findParents("server_time")) {
      ((ObjectNode) position).set("complete_through", position.get("time"));
    }
  }

  public static StoredPosition of(Position position) {
    return new StoredPosition(
        position.lsn(), position.time(), position.serverTime(), position.completeThrough());
  }

  public Position load() {
    return new Position(lsn, time, serverTime, completeThrough);
  }
}
