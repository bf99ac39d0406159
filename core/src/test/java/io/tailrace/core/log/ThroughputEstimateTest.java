package io.tailrace.core.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ThroughputEstimateTest {
  private final ThroughputEstimate pace = new ThroughputEstimate(1000);

  @Test
  void growsAtMostFourfoldAtATime() {
    assertThat(pace.after(1_000_000, Duration.ofSeconds(1), true).rowsIn(Duration.ofSeconds(1)))
        .isEqualTo(4000);
  }

  @Test
  void shrinksOnlyAfterFullWorkWasSlow() {
    assertThat(pace.after(1000, Duration.ofSeconds(2), true).rowsIn(Duration.ofSeconds(1)))
        .isEqualTo(500);
    assertThat(pace.after(3, Duration.ofSeconds(2), false)).isEqualTo(pace);
  }

  @Test
  void stillAllowsSomeRowsWhenNoTimeIsLeft() {
    assertThat(pace.rowsIn(Duration.ofSeconds(-1))).isEqualTo(100);
  }
}
