package io.tailrace.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetriesTest {
  @Test
  void theDelayDoublesUpToALimitAndThenTheRetriesEnd() {
    List<Long> delays = new ArrayList<>();
    RetryPolicy<Object> policy =
        Retries.ofUpdates(Duration.ofMillis(1))
            .policy()
            .onRetryScheduled(retry -> delays.add(retry.getDelay().toMillis()))
            .build();

    assertThatThrownBy(
            () ->
                Failsafe.with(policy)
                    .run(
                        () -> {
                          throw new IllegalStateException("busy");
                        }))
        .hasMessage("busy");
    assertThat(delays).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 60L);
  }
}
