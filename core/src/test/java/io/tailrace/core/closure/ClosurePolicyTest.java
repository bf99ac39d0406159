package io.tailrace.core.closure;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ClosureSpec;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ClosurePolicyTest {
  private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

  private final ClosurePolicy policy = new ClosurePolicy(ClosureSpec.DEFAULTS);

  /** A quiet database, whose head is four minutes old. */
  private final CaptureWatch idle = CaptureWatch.first(head(1, -240), NOON);

  @Test
  void waitsForTheMinimumRuntimeEvenWhenCaughtUp() {
    assertThat(policy.stopReason(ofSeconds(9), caughtUp(idle))).isEmpty();
    assertThat(policy.stopReason(ofSeconds(10), caughtUp(idle))).contains(StopReason.LAG_CONVERGED);
  }

  @Test
  void goesOnUntilTheBacklogIsAppliedAndNoSnapshotIsPending() {
    assertThat(
            policy.stopReason(
                ofMinutes(1), new Progress(idle, false, false, false, Optional.empty(), false)))
        .isEmpty();
    assertThat(
            policy.stopReason(
                ofMinutes(1), new Progress(idle, true, true, false, Optional.empty(), false)))
        .isEmpty();
  }

  @Test
  void applyLagIsMeasuredFromTheHeadNotFromTheClock() {
    assertThat(policy.stopReason(ofMinutes(1), pendingSince(idle, -270)))
        .contains(StopReason.LAG_CONVERGED);
    assertThat(policy.stopReason(ofMinutes(1), pendingSince(idle, -271))).isEmpty();
  }

  @Test
  void doesNotConvergeWhileCaptureWorksThroughOldCommits() {
    CaptureWatch moving = idle.next(head(2, -200), NOON.plusSeconds(5));

    assertThat(policy.lag(caughtUp(moving))).isEqualTo(ofSeconds(205));
    assertThat(policy.stopReason(ofMinutes(1), caughtUp(moving))).isEmpty();
  }

  @Test
  void captureLagEndsWhenTheHeadHasRestedForTheThreshold() {
    CaptureWatch moved = idle.next(head(2, -200), NOON);

    assertThat(
            policy.stopReason(
                ofMinutes(1), caughtUp(moved.next(head(2, -200), NOON.plusSeconds(29)))))
        .isEmpty();
    assertThat(
            policy.stopReason(
                ofMinutes(1), caughtUp(moved.next(head(2, -200), NOON.plusSeconds(30)))))
        .contains(StopReason.LAG_CONVERGED);
  }

  @Test
  void theTwoLagsAddUp() {
    CaptureWatch moving = idle.next(head(2, -20), NOON);

    assertThat(policy.lag(pendingSince(moving, -35))).isEqualTo(ofSeconds(35));
  }

  @Test
  void stopsAtTheCapWhileLagStaysHigh() {
    assertThat(policy.stopReason(ofMinutes(29), pendingSince(idle, -3600))).isEmpty();
    assertThat(policy.stopReason(ofMinutes(30), pendingSince(idle, -3600)))
        .contains(StopReason.MAX_RUNTIME_CAP_HIT);
  }

  @Test
  void aSchemaChangeStopsAtOnceButStartsNoUpdatePastTheCap() {
    Progress changed = new Progress(idle, false, false, false, Optional.empty(), true);

    assertThat(policy.stopReason(ofSeconds(1), changed)).contains(StopReason.SCHEMA_CHANGE);
    assertThat(policy.stopReason(ofMinutes(30), changed)).contains(StopReason.MAX_RUNTIME_CAP_HIT);
  }

  @Test
  void anOldOrMissingHeadThatDidNotMoveIsAStall() {
    assertThat(policy.stopReason(ofSeconds(10), caughtUp(CaptureWatch.first(head(1, -900), NOON))))
        .contains(StopReason.LAG_CONVERGED);
    assertThat(policy.stopReason(ofSeconds(10), caughtUp(CaptureWatch.first(head(1, -901), NOON))))
        .contains(StopReason.CAPTURE_STALLED);
    assertThat(
            policy.stopReason(ofSeconds(10), caughtUp(CaptureWatch.first(Optional.empty(), NOON))))
        .contains(StopReason.CAPTURE_STALLED);
  }

  @Test
  void anOldHeadThatMovedInThisUpdateIsNoStall() {
    CaptureWatch moved =
        CaptureWatch.first(head(1, -5000), NOON)
            .next(head(2, -4000), NOON)
            .next(head(2, -4000), NOON.plusSeconds(31));

    assertThat(policy.stopReason(ofMinutes(1), caughtUp(moved))).contains(StopReason.LAG_CONVERGED);
  }

  @Test
  void aTableThatWaitsForCaptureKeepsTheUpdateOpenUnlessCaptureHasStalled() {
    CaptureWatch stalled = CaptureWatch.first(Optional.empty(), NOON);

    assertThat(
            policy.stopReason(
                ofMinutes(1), new Progress(idle, true, false, true, Optional.empty(), false)))
        .isEmpty();
    assertThat(
            policy.stopReason(
                ofMinutes(1), new Progress(stalled, true, false, true, Optional.empty(), false)))
        .contains(StopReason.CAPTURE_STALLED);
  }

  private static Progress caughtUp(CaptureWatch capture) {
    return new Progress(capture, true, false, false, Optional.empty(), false);
  }

  private static Progress pendingSince(CaptureWatch capture, int seconds) {
    return new Progress(capture, true, false, false, Optional.of(NOON.plusSeconds(seconds)), false);
  }

  private static Optional<Position> head(int lsn, int seconds) {
    return Optional.of(new Position(new Lsn(0, (short) lsn), NOON.plusSeconds(seconds), null));
  }
}
