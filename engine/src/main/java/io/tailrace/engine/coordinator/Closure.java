package io.tailrace.engine.coordinator;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.closure.ClosurePolicy;
import io.tailrace.core.closure.Lag;
import io.tailrace.core.closure.Progress;
import io.tailrace.core.closure.StopReason;
import io.tailrace.core.event.Warning;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.PollResult;
import io.tailrace.engine.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Follows how far one source's tables are behind it, and tells when the update has done its part
 * for them.
 */
final class Closure {
  private final SourceId source;
  private final Setup setup;
  private ClosurePolicy policy;
  private Optional<CaptureWatch> capture = Optional.empty();

  /** The head when the minimum runtime had passed: all up to it must be applied. */
  private Optional<Position> backlogEnd = Optional.empty();

  private boolean backlogKnown;

  Closure(SourceId source, Setup setup) {
    this.source = source;
    this.setup = setup;
    this.policy = new ClosurePolicy(setup.deadline().closure());
  }

  Optional<CaptureWatch> capture() {
    return capture;
  }

  Optional<Position> head() {
    return capture.flatMap(CaptureWatch::head);
  }

  /** The tick at which the minimum runtime passes, until a poll has begun after that. */
  Optional<Duration> awaitedPoll() {
    return backlogKnown
        ? Optional.empty()
        : Optional.of(setup.deadline().tickAfter(policy.settings().minRuntime()));
  }

  void see(PollResult poll, Duration askedAt) {
    capture =
        Optional.of(
            capture
                .map(watch -> watch.next(poll.head(), poll.now()))
                .orElseGet(() -> CaptureWatch.first(poll.head(), poll.now()))
                .of(poll.job()));
    policy = new ClosurePolicy(policy.settings().withDefaultMinimum(poll.job().minRuntime()));
    if (awaitedPoll().filter(tick -> askedAt.compareTo(tick) >= 0).isPresent()) {
      backlogKnown = true;
      backlogEnd = poll.head();
    }
    if (setup.deadline().isContinuous()
        && capture.get().quietFor(policy.settings().captureStallAfter())) {
      setup.observer().onNotice(stalled());
    }
  }

  Optional<Lag> lag(List<Table> tables) {
    return capture.map(watch -> Lag.of(watch, oldestPending(active(tables)), policy.settings()));
  }

  /** Why the update should end, short of its time limit. */
  Optional<StopReason> reason(List<Table> tables, CutTracker cuts, boolean pollIsStale) {
    List<Table> active = active(tables);
    if (active.isEmpty()) {
      return Optional.of(StopReason.FAILED);
    }
    if (capture.isEmpty() || setup.deadline().isContinuous()) {
      return Optional.empty();
    }
    Instant now = setup.clock().now();
    boolean applied =
        backlogKnown
            && !pollIsStale
            && cuts.covers(backlogEnd)
            && active.stream()
                .allMatch(
                    table ->
                        table.awaitsSnapshot(now)
                            || (table.isChecked() && table.hasReached(backlogEnd)));
    return policy
        .stopReason(setup.deadline().elapsed(), progress(active, applied))
        .filter(reason -> reason != StopReason.MAX_RUNTIME_CAP_HIT);
  }

  /** Whether the tables that have not failed hold all that this update was bound to bring. */
  boolean hasNothingPending(List<Table> tables) {
    Instant now = setup.clock().now();
    Optional<Position> end = backlogKnown ? backlogEnd : head();
    return capture.isPresent()
        && active(tables).stream()
            .allMatch(
                table ->
                    !table.isOpening()
                        && !table.awaitsSnapshot(now)
                        && table.awaited().isEmpty()
                        && table.isComparable()
                        && table.hasReached(end));
  }

  boolean lagIsSmall(List<Table> tables) {
    return policy.lagIsSmall(progress(active(tables), true));
  }

  boolean hasStalled() {
    return capture
        .filter(watch -> watch.stalled(policy.settings().captureStallAfter()))
        .isPresent();
  }

  Warning stalled() {
    return new Warning(
        null,
        "CAPTURE_STALLED",
        "%s%s, so newer changes may be missing. The capture job is probably not running. %s"
            .formatted(
                source.database().isEmpty() ? "" : source.database() + ": ",
                head()
                    .map(last -> "Capture has not moved since " + last.time())
                    .orElse("Capture has never run"),
                capture.orElseThrow().job().cure()));
  }

  private Progress progress(List<Table> active, boolean backlogApplied) {
    Instant now = setup.clock().now();
    return new Progress(
        capture.orElseThrow(),
        backlogApplied,
        active.stream().anyMatch(table -> table.awaitsSnapshot(now) && table.awaited().isEmpty()),
        active.stream().anyMatch(table -> table.awaited().isPresent()),
        oldestPending(active),
        false);
  }

  private Optional<Instant> oldestPending(List<Table> active) {
    return active.stream()
        .flatMap(table -> table.oldestPending(head()).stream())
        .min(Comparator.naturalOrder());
  }

  private static List<Table> active(List<Table> tables) {
    return tables.stream().filter(Table::isActive).toList();
  }
}
