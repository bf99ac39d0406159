package io.tailrace.sqlserver;

import java.io.Serializable;
import java.time.Duration;

/**
 * How passing faults are tried again.
 *
 * @param firstDelay doubles with each further retry
 * @param atFirstContact whether a server that has never answered is tried again too
 */
public record Retries(Duration firstDelay, int count, boolean atFirstContact)
    implements Serializable {
  private static final int OF_UPDATES = 7;

  public static Retries ofUpdates(Duration firstDelay) {
    return new Retries(firstDelay, OF_UPDATES, false);
  }
}
