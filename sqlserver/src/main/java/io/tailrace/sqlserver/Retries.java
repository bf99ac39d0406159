package io.tailrace.sqlserver;

import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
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
  private static final int LONGEST_DELAY_FACTOR = 60;

  public static Retries ofUpdates(Duration firstDelay) {
    return new Retries(firstDelay, OF_UPDATES, false);
  }

  /** The delays and their end. Which faults count is for the caller to add. */
  <T> RetryPolicyBuilder<T> policy() {
    return RetryPolicy.<T>builder()
        .withBackoff(firstDelay, firstDelay.multipliedBy(LONGEST_DELAY_FACTOR))
        .withMaxRetries(count);
  }
}
