package io.tailrace.engine.state;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import java.time.Instant;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** A {@link Position} inside a stored record. */
public record StoredPosition(Lsn lsn, Instant time, @Nullable LocalDateTime serverTime) {
  public static StoredPosition of(Position position) {
    return new StoredPosition(position.lsn(), position.time(), position.serverTime());
  }

  public Position load() {
    return new Position(lsn, time, serverTime);
  }
}
