package io.tailrace.core.closure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ClosureSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LagTest {
  private static final Instant NOW = Instant.parse("2025-01-01T10:00:00Z");
  private static final ClosureSpec SETTINGS =
      new ClosureSpec(
          Duration.ZERO,
          Duration.ofMinutes(30),
          Duration.ofSeconds(30),
          Duration.ofMinutes(15),
          false);

  @Test
  void anOldHeadHasStalledOnlyWhileItRests() {
    CaptureWatch first = CaptureWatch.first(head(1, 60), NOW);
    CaptureWatch moving = first.next(head(2, 50), NOW);
    CaptureWatch resting = moving.next(head(2, 50), NOW.plusSeconds(30));

    assertThat(Lag.of(first, Optional.empty(), SETTINGS).stalled()).isTrue();
    assertThat(Lag.of(moving, Optional.of(NOW.minus(Duration.ofMinutes(57))), SETTINGS))
        .isEqualTo(new Lag(Duration.ofMinutes(7), Duration.ofMinutes(50), false));
    assertThat(Lag.of(resting, Optional.empty(), SETTINGS).stalled()).isTrue();
  }

  @Test
  void anIdleSourceHasNoLag() {
    assertThat(Lag.of(CaptureWatch.first(head(1, 5), NOW), Optional.empty(), SETTINGS))
        .isEqualTo(new Lag(Duration.ZERO, Duration.ZERO, false));
  }

  private static Optional<Position> head(int lsn, int minutesOld) {
    Instant time = NOW.minus(Duration.ofMinutes(minutesOld));
    return Optional.of(
        new Position(
            Lsn.parse("0x%020X".formatted(lsn)),
            time,
            LocalDateTime.ofInstant(time, ZoneOffset.UTC)));
  }
}
