package io.tailrace.sqlserver;

import io.tailrace.core.log.Position;
import java.time.Duration;

/** How close a table's position is to the age at which CDC cleanup removes its changes. */
public record Retention(Duration kept) {
  public static final Retention SERVER_DEFAULT = new Retention(Duration.ofDays(3));

  /** The least that a server can be set to. */
  public static final Retention SHORTEST = new Retention(Duration.ofMinutes(1));

  /** The time left. Cleanup counts back from the newest commit, not from the clock. */
  public Duration headroom(Position position, Position head) {
    return kept.minus(Duration.between(position.time(), head.time()));
  }

  public boolean isNear(Position position, Position head) {
    return isLow(headroom(position, head));
  }

  public boolean isLow(Duration headroom) {
    return headroom.compareTo(kept.dividedBy(3)) < 0;
  }
}
