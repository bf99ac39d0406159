package io.tailrace.pipeline.update;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.closure.ClosurePolicy;
import io.tailrace.core.closure.Lag;
import io.tailrace.core.closure.Progress;
import io.tailrace.core.closure.StopReason;
import io.tailrace.core.log.Position;
import io.tailrace.core.time.Durations;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.sqlserver.Poll;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The loop of an update: poll, plan, extract, apply, commit, and ask the closure policy. */
final class Driver {
  /** How long snapshots and other long work run before the changes get their turn again. */
  private static final Duration SLICE = Duration.ofSeconds(1);

  /** A poll that has taken this long at the cap was not merely caught by it. */
  private static final Duration SILENCE = Duration.ofSeconds(5);

  private final Context context;
  private final UpdateRequest request;
  private final UpdateListener listener;
  private final ClosurePolicy policy;
  private final Flows flows;
  private final Ledger ledger;
  private final Review review;
  private final Batches batches;
  private final Commits commits;
  private final Waves waves;
  private final Scans scans;

  private Optional<CaptureWatch> capture = Optional.empty();

  /** The head when the minimum runtime had passed: all up to it must be applied. */
  private Optional<Position> backlogEnd = Optional.empty();

  private boolean backlogKnown;
  private Duration polledAt = Duration.ZERO;
  private boolean pollAnswered = true;

  Driver(Context context, UpdateRequest request, UpdateListener listener) {
    PipelineState saved = PipelineState.read(context.pipeline(), context.storage());
    this.context = context;
    this.request = request;
    this.listener = listener;
    this.policy = new ClosurePolicy(context.budget().closure());
    this.flows = new Flows(context, request, saved);
    this.ledger = new Ledger(context, flows, saved);
    this.review = new Review(context, flows);
    this.batches = new Batches(context, flows);
    this.commits = new Commits(context);
    this.waves = new Waves(context, commits, this::showProgress);
    this.scans = new Scans(context, flows, commits, this::showProgress);
  }

  /** Runs until there is a reason to stop. After a schema change it can be called again. */
  StopReason run() {
    while (true) {
      review.bind();
      if (flows.active().isEmpty()) {
        return StopReason.FAILED;
      }
      step();
      ledger.save();
      showProgress();
      listener.onLag(lag());
      Optional<StopReason> reason = stopReason();
      if (isQuiet()) {
        ledger.tidy();
      }
      if (reason.isPresent()) {
        return reason.get();
      }
      context.events().flush();
      if (flows.active().stream().noneMatch(this::hasWork)) {
        pause();
      }
    }
  }

  /** Saves what the next update can go on from. */
  void stop() {
    try {
      scans.stop();
    } finally {
      commits.stage(flows.all(), Duration.ZERO);
      ledger.save();
      flows.working().forEach(flow -> ProgressEvents.staged(context.events(), flow));
      if (sourceIsSilent() && context.budget().isSpent()) {
        context
            .events()
            .warn(
                null,
                "SOURCE_SILENT",
                "The source had not answered for %s when the time was up, so newer changes may be missing."
                    .formatted(
                        Durations.format(
                            context
                                .budget()
                                .elapsed()
                                .minus(polledAt)
                                .truncatedTo(ChronoUnit.SECONDS))));
      }
    }
  }

  List<TableReport> tables() {
    return flows.all().stream()
        .filter(flow -> !flow.skipped)
        .map(flow -> flow.report(head()))
        .toList();
  }

  Optional<Instant> finalizedUntil() {
    return ledger.finalizedUntil();
  }

  /** Whether the tables that have not failed hold all that this update was bound to bring. */
  boolean isCaughtUp() {
    return hasNothingPending() && policy.lagIsSmall(progress(false));
  }

  private boolean hasNothingPending() {
    Optional<Position> end = backlogKnown ? backlogEnd : head();
    return capture.isPresent()
        && !sourceIsSilent()
        && flows.active().stream()
            .allMatch(
                flow ->
                    !awaitsSnapshot(flow)
                        && flow.waitingFor.isEmpty()
                        && end.map(flow::hasReached).orElse(true));
  }

  /** What kept an update that has work pending from saving any of it; empty if it did save some. */
  Optional<String> heldBy() {
    if (commits.progressed() || hasNothingPending()) {
      return Optional.empty();
    }
    return commits
        .held()
        .map(
            flow ->
                (flow.isSnapshotting() ? "the snapshot of " : "the changes of ") + flow.source())
        .or(
            () ->
                flows.active().stream()
                    .flatMap(flow -> flow.waitingFor.stream())
                    .findFirst()
                    .map(what -> "waiting for " + what))
        .or(() -> Optional.of("a query on the source's catalog or change tables"));
  }

  private void step() {
    if (!poll()) {
      return;
    }
    review.prepare(head());
    Lag found = lag();
    listener.onLag(found);
    Set<Flow> busyBefore = new HashSet<>(flows.working());
    Optional<Position> cut = batches.plan(head(), ledger.lastCut());

    Duration started = context.clock().ticks();
    List<Flow> batch = flows.working().stream().filter(flow -> !busyBefore.contains(flow)).toList();
    waves.advance(batch, context.tuning().holdTime());
    batches.took(context.clock().ticks().minus(started));
    cut.ifPresent(at -> ledger.complete(at, found));

    review.prepare(head());
    if (!flows.working().isEmpty()) {
      ledger.save();
      waves.advance(flows.working(), SLICE);
      cut.ifPresent(at -> ledger.complete(at, found));
      review.prepare(head());
    }
    scans.advance(SLICE);
  }

  /** Whether the poll looked at the tables, which it does not while all is quiet. */
  private boolean poll() {
    Map<Flow, Poll.Target> asked = flows.pollTargets();
    List<Poll.Target> targets = asked.values().stream().distinct().toList();
    Optional<Position> quietAt = isQuiet() ? head() : Optional.empty();
    long rowLimit = batches.rowLimit();
    polledAt = context.budget().elapsed();
    pollAnswered = false;
    Poll poll =
        context.ask(
            (source, cancellation) -> source.poller(cancellation).poll(targets, rowLimit, quietAt));

    pollAnswered = true;
    ledger.see(poll.head());
    Instant now = poll.now().toInstant();
    capture =
        Optional.of(
            capture
                .map(watch -> watch.next(poll.head(), now))
                .orElseGet(() -> CaptureWatch.first(poll.head(), now)));
    if (!backlogKnown && policy.minimumPassed(polledAt)) {
      backlogKnown = true;
      backlogEnd = poll.head();
    }
    if (!context.zoneKnown()) {
      context.source().useZone(poll.now().getOffset());
    }
    poll.details().ifPresent(details -> review.verify(asked, poll, details));
    return poll.details().isPresent();
  }

  private boolean sourceIsSilent() {
    return !pollAnswered && context.budget().elapsed().minus(polledAt).compareTo(SILENCE) > 0;
  }

  private Progress progress(boolean schemaChanged) {
    List<Flow> active = flows.active();
    return new Progress(
        capture.orElseThrow(),
        backlogKnown
            && !flows.instancesAreStale()
            && active.stream().allMatch(this::hasAppliedBacklog),
        active.stream().anyMatch(flow -> awaitsSnapshot(flow) && flow.waitingFor.isEmpty()),
        active.stream().anyMatch(flow -> flow.waitingFor.isPresent()),
        oldestPending(),
        schemaChanged);
  }

  private Lag lag() {
    return Lag.of(capture.orElseThrow(), oldestPending(), policy.settings());
  }

  private Optional<Instant> oldestPending() {
    return flows.active().stream()
        .flatMap(flow -> flow.oldestPending(head()).stream())
        .min(Comparator.naturalOrder());
  }

  private Optional<StopReason> stopReason() {
    Progress progress = progress(review.takeSchemaChanged());
    if (flows.active().isEmpty()) {
      return Optional.of(StopReason.FAILED);
    }
    if (!request.continuous()) {
      return policy.stopReason(context.budget().elapsed(), progress);
    }
    // A continuous update ends only so that a new one can try a failed table again.
    boolean retryDue =
        flows.all().stream().anyMatch(flow -> !flow.skipped && flow.failure.isPresent())
            && context.budget().elapsed().compareTo(policy.settings().maxRuntime()) >= 0;
    if (progress.capture().quietFor(policy.settings().captureStallAfter())) {
      context.events().warn(null, "CAPTURE_STALLED", UpdateRun.stallWarning(head()));
    }
    return progress.schemaChanged()
        ? Optional.of(StopReason.SCHEMA_CHANGE)
        : Optional.of(StopReason.MAX_RUNTIME_CAP_HIT).filter(unused -> retryDue);
  }

  private boolean hasAppliedBacklog(Flow flow) {
    return awaitsSnapshot(flow)
        || (isReviewed(flow) && backlogEnd.map(flow::hasReached).orElse(true));
  }

  /** Whether it has been compared with its source, and no commit of that is still to come. */
  private boolean isReviewed(Flow flow) {
    return flow.waitingFor.isPresent()
        || (flow.description.isPresent()
            && flow.polled.isPresent()
            && flow.work().filter(work -> work.extraction().ranges().isEmpty()).isEmpty());
  }

  private boolean awaitsSnapshot(Flow flow) {
    return flow.needsSnapshot() || (flow.refreshRequested && context.refreshWindowIsOpen());
  }

  private boolean hasWork(Flow flow) {
    return flow.waitingFor.isEmpty()
        && (flow.job.isPresent()
            || awaitsSnapshot(flow)
            || !isReviewed(flow)
            || !head().map(flow::hasReached).orElse(true));
  }

  private boolean isQuiet() {
    return capture.isPresent()
        && !flows.instancesAreStale()
        && flows.active().stream().noneMatch(flow -> hasWork(flow) || flow.waitingFor.isPresent());
  }

  private void pause() {
    Duration elapsed = context.budget().elapsed();
    Duration wakeAt = polledAt.plus(context.pipeline().engine().pollInterval());
    Duration minimum = policy.settings().minRuntime();
    if (!backlogKnown && minimum.compareTo(wakeAt) < 0) {
      wakeAt = minimum;
    }
    if (wakeAt.compareTo(elapsed) > 0) {
      context.clock().sleep(wakeAt.minus(elapsed), context.budget().cancellation());
    }
  }

  private void showProgress() {
    listener.onProgress(tables());
  }

  Optional<Position> head() {
    return capture.flatMap(CaptureWatch::head);
  }
}
