package io.tailrace.pipeline.update;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.DataFile;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.work.Allowance;
import io.tailrace.pipeline.work.Compaction;
import io.tailrace.pipeline.work.Step;
import io.tailrace.pipeline.work.Work;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Makes the flows' work durable: in their tables when it is whole, and in staging until then. */
final class Commits {
  /** A table that another program commits to this often in a row is being fought over. */
  private static final int MOST_CONFLICTS = 10;

  /** A rewrite is worth a warning if it is of this many ranges' rows, and this many a change. */
  private static final long COSTLY_COPY_FLOORS = 10;

  private static final long COSTLY_COPY_FACTOR = 100;

  private final Context context;

  private boolean progressed;
  private Optional<Flow> held = Optional.empty();

  Commits(Context context) {
    this.context = context;
  }

  /** Whether this update has saved anything that the next one need not do again. */
  boolean progressed() {
    return progressed;
  }

  /** A flow whose task the cap cut off. */
  Optional<Flow> held() {
    return held;
  }

  /** The next steps of applying a flow's work; none once it is committed. */
  List<Step<?>> applyOrCommit(Flow flow, Allowance allowance) {
    Job job = flow.job.orElseThrow();
    while (true) {
      if (!job.work.isApplying() || job.work.isApplied()) {
        reload(flow);
      }
      if (!job.work.buildsOn(flow.stored)) {
        // Another copy of the pipeline has committed. The next poll goes on from its position.
        flow.discardWork();
        flow.polled = Optional.empty();
        return List.of();
      }
      List<Step<?>> steps = job.work.applySteps(flow.table(), allowance);
      if (!steps.isEmpty() || commit(flow, job)) {
        return steps;
      }
    }
  }

  /** Stages the work that has gone on for that long since it was last staged. */
  void stage(List<Flow> working, Duration after) {
    for (Flow flow : working) {
      Job job = flow.job.orElse(null);
      if (job == null
          || !(job.unstagedProgress || job.interrupted)
          || context.clock().ticks().minus(job.stagedAt).compareTo(after) < 0) {
        continue;
      }
      if (job.interrupted && context.budget().isSpent()) {
        held = held.or(() -> Optional.of(flow));
        job.work.interrupted();
      }
      try {
        flow.staging.save(job.work);
        progressed |= job.unstagedProgress;
      } catch (NoSuchFileException gone) {
        // Kept, the work would fail here in every update.
        context.faults().handle(flow, Run.damaged(String.valueOf(gone.getFile())));
      } catch (IOException failure) {
        context.faults().stop(flow, TailraceException.of(failure));
      }
      job.stagedAt = context.clock().ticks();
      job.unstagedProgress = false;
      job.interrupted = false;
    }
  }

  private void reload(Flow flow) {
    flow.adopt(
        flow.delta
            .map(DeltaSnapshot::latest)
            .or(() -> DeltaSnapshot.open(context.storage(), flow.destination().folder())),
        context.pipeline().name());
  }

  private boolean commit(Flow flow, Job job) {
    Duration started = context.clock().ticks();
    Optional<DeltaSnapshot> committed;
    try {
      committed = job.work.commit(flow.table(), context.storage());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    if (committed.isEmpty()) {
      if (++job.conflicts > MOST_CONFLICTS) {
        throw FlowErrors.contested(flow);
      }
      return false;
    }
    progressed = true;
    flow.adopt(committed, context.pipeline().name());
    flow.catalogSurprises = 0;
    flow.discardWork();
    ProgressEvents.committed(context.events(), flow, job, context.clock().ticks().minus(started));
    adviseVectors(flow, job.work, committed.get());
    if (job.work.scan().isPresent()) {
      flow.broken = Optional.empty();
      flow.refreshRequested = false;
    }
    if (!job.work.isCompaction()) {
      compactIfDue(flow, committed.get());
    }
    return true;
  }

  private void compactIfDue(Flow flow, DeltaSnapshot table) {
    TableState stored = flow.stored.orElseThrow();
    List<DataFile> chosen = Compaction.choose(table, stored.layout(), context.tuning());
    if (!chosen.isEmpty()) {
      TableState target =
          stored.next(
              stored.instance(),
              stored.layout(),
              stored.position(),
              stored.database(),
              context.clock().now());
      flow.start(Work.compaction(stored, target, chosen), context.clock());
    }
  }

  private void adviseVectors(Flow flow, Work work, DeltaSnapshot table) {
    long copied = work.rowsCopied();
    if (!table.schema().deletionVectors()
        && copied >= COSTLY_COPY_FLOORS * context.tuning().floorRows()
        && copied >= COSTLY_COPY_FACTOR * work.extraction().rows()) {
      context
          .events()
          .warn(
              flow,
              "REWRITE_COSTLY",
              ("A batch of %s rewrote over %d rows for each changed one. If all its readers support deletion vectors, it would be far cheaper with"
                      + " delta.enableDeletionVectors: \"true\" in table_properties.")
                  .formatted(flow.destination(), COSTLY_COPY_FACTOR));
    }
  }
}
