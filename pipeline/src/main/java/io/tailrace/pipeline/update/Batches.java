package io.tailrace.pipeline.update;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.work.Work;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns a poll into one batch: its cut, and for each changed table the ranges to read. */
final class Batches {
  private final Context context;
  private final Flows flows;
  private final RangePlanner planner;

  /** Bolder than for one read, since a batch that turns out too large is staged, not lost. */
  private ThroughputEstimate pace = new ThroughputEstimate(50_000);

  private long plannedRows;
  private boolean limited;

  Batches(Context context, Flows flows) {
    this.context = context;
    this.flows = flows;
    this.planner = new RangePlanner(context.tuning().floorRows());
  }

  /** The most change rows of one table in the next batch: fewer as the time runs out. */
  long rowLimit() {
    return Math.min(
        context.pipeline().engine().maxRowsPerBatch(),
        pace.rowsIn(context.budget().left().dividedBy(2)));
  }

  /** Hands out the batch's work, moves the idle tables on, and returns the cut. */
  Optional<Position> plan(Optional<Position> head, Optional<Lsn> lastCut) {
    Map<Flow, Backlog> backlogs = new LinkedHashMap<>();
    for (Flow flow : flows.active()) {
      if (flow.polled.isPresent()
          && flow.description.isPresent()
          && flow.work().map(Work::takesChanges).orElse(true)) {
        Backlog backlog = flow.polled.get().backlog();
        backlogs.put(flow, flow.boundary.map(at -> backlog.endingAt(at.commit())).orElse(backlog));
      }
    }
    Optional<Position> cut = head.map(last -> Backlog.cut(last, lastCut, backlogs.values()));
    plannedRows = 0;
    limited = backlogs.values().stream().anyMatch(backlog -> backlog.limit().isPresent());
    backlogs.forEach(
        (flow, backlog) ->
            context
                .faults()
                .guard(
                    flow,
                    () -> {
                      cut.flatMap(backlog::through).ifPresent(end -> plan(flow, backlog, end));
                      flow.job.ifPresent(job -> job.sealed = job.work.isReadyToSeal());
                    }));
    return cut;
  }

  void took(Duration time) {
    if (plannedRows > 0) {
      pace = pace.after(plannedRows, time, limited);
    }
  }

  private void plan(Flow flow, Backlog backlog, Position through) {
    if (!backlog.hasChangesThrough(through)) {
      flow.work()
          .ifPresentOrElse(
              work -> work.extend(through, List.of(), 0),
              () -> flow.position = Optional.of(through));
      flow.catalogSurprises = flow.job.isEmpty() ? 0 : flow.catalogSurprises;
      return;
    }
    List<LsnRange> ranges = ranges(flow, backlog, through);
    if (flow.job.isEmpty()) {
      TableState stored = flow.stored.orElseThrow();
      TableState target =
          stored.next(
              stored.instance(),
              stored.layout(),
              backlog.position(),
              context.server().identity().orElse(null),
              context.clock().now());
      flow.start(Work.change(stored, target), context.clock());
    }
    // The count stopped at the limit, so one transaction that reaches it may be of any size.
    boolean huge = backlog.limit().equals(backlog.oldest());
    flow.job
        .get()
        .work
        .extend(through, ranges, huge || ranges.size() > 1 ? Long.MAX_VALUE : backlog.rowCount());
    plannedRows += backlog.rowCount();
  }

  private List<LsnRange> ranges(Flow flow, Backlog backlog, Position through) {
    LsnRange batch = new LsnRange(backlog.position().lsn(), through.lsn());
    int parallelism = context.runner().parallelism();
    if (!planner.worthTiling(backlog.rowCount(), parallelism)
        || backlog.oldest().equals(Optional.of(through))) {
      return List.of(batch);
    }
    String instance = flow.binding.orElseThrow().instance().name();
    return planner.ranges(
        batch,
        context.ask(
            (source, cancellation) ->
                source.changes(cancellation).tiles(instance, batch, parallelism)));
  }
}
