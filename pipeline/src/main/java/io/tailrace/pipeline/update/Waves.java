package io.tailrace.pipeline.update;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.pipeline.work.Allowance;
import io.tailrace.pipeline.work.ExtractTask;
import io.tailrace.pipeline.work.Extraction;
import io.tailrace.pipeline.work.Scan;
import io.tailrace.pipeline.work.Step;
import io.tailrace.pipeline.work.Work;
import io.tailrace.sqlserver.ChangeRead;
import io.tailrace.sqlserver.SnapshotSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries the flows' work forward in waves of tasks, and commits or stages it between them. */
final class Waves {
  /** Results wait in the driver's memory until their wave ends, so a wave is bounded. */
  private static final int LEAST_WAVE_STEPS = 32;

  private record Owned(List<Flow> flows, Step<?> step) {}

  private record Read(Flow flow, Extraction.Pending pending) {}

  private final Context context;
  private final Flows flows;
  private final Commits commits;
  private final Runnable onProgress;
  private Optional<Flow> lastHeld = Optional.empty();

  Waves(Context context, Flows flows, Commits commits, Runnable onProgress) {
    this.context = context;
    this.flows = flows;
    this.commits = commits;
    this.onProgress = onProgress;
  }

  /** Runs waves until these flows have nothing more to do, or the time has passed after one. */
  void advance(List<Flow> working, Duration time) {
    Duration deadline = context.clock().ticks().plus(time);
    boolean inTime = true;
    while (true) {
      List<Owned> wave = nextWave(working);
      if (wave.isEmpty() || !inTime) {
        return;
      }
      run(wave);
      commits.stage(working, context.tuning().stageAfter());
      onProgress.run();
      inTime = context.clock().ticks().compareTo(deadline) < 0;
    }
  }

  /** The flow whose task was cut off by the cancellation. */
  Optional<Flow> lastHeld() {
    return lastHeld;
  }

  /** The next steps. Work that has none left is committed on the way. */
  private List<Owned> nextWave(List<Flow> working) {
    int parallelism = context.runner().parallelism();
    Allowance allowance = new Allowance(context.tuning(), parallelism, context.budget().stepTime());
    List<Read> reads = new ArrayList<>();
    List<Owned> wave = new ArrayList<>();
    for (Flow flow : working) {
      context.budget().cancellation().check();
      // After a surprise its description is gone, and its work waits for the next review.
      if (flow.job.isEmpty() || flow.description.isEmpty() || flow.waitingFor.isPresent()) {
        continue;
      }
      Job job = flow.job.get();
      flows.guard(
          flow,
          () -> {
            job.work
                .pendingReads(flow.table(), allowance)
                .forEach(pending -> reads.add(new Read(flow, pending)));
            if (wave.size() < Math.max(LEAST_WAVE_STEPS, allowance.applySteps())) {
              steps(flow, job, allowance).forEach(step -> wave.add(new Owned(List.of(flow), step)));
            }
          });
    }
    // Changes first: they are what cleanup can take away.
    wave.addAll(0, extractSteps(reads));
    return wave;
  }

  private List<Step<?>> steps(Flow flow, Job job, Allowance allowance) {
    if (!job.work.isScanned()) {
      return job.work.scanSteps(subject(flow, job.work), flow.table(), allowance);
    }
    return job.mayApply() ? commits.applyOrCommit(flow, job, allowance) : List.of();
  }

  private Scan.Subject subject(Flow flow, Work work) {
    TableDescription table = flow.description.orElseThrow();
    return new Scan.Subject(
        new SnapshotSource(
            table.name(),
            table.instance().sourceObjectId(),
            work.target().layout().columns(),
            context.choice(flow, table).chunkKey(),
            work.from().serverTime() == null ? Lsn.ZERO : work.from().lsn(),
            context.server().snapshotIsolation()),
        table.estimatedRows(),
        flow.configuration().allowTableLock(),
        rows -> flow.rows += rows);
  }

  /** Small ranges share a round trip, up to the size at which a batch would be split anyway. */
  private List<Owned> extractSteps(List<Read> reads) {
    long sharedRows = 2 * RangePlanner.FLOOR_ROWS;
    List<Owned> steps = new ArrayList<>();
    List<Read> shared = new ArrayList<>();
    long rows = 0;
    for (Read read : reads) {
      long expected = read.pending().expectedRows();
      if (expected >= sharedRows) {
        steps.add(extractStep(List.of(read)));
        continue;
      }
      if (rows + expected >= sharedRows) {
        steps.add(extractStep(List.copyOf(shared)));
        shared.clear();
        rows = 0;
      }
      shared.add(read);
      rows += expected;
    }
    if (!shared.isEmpty()) {
      steps.add(0, extractStep(shared));
    }
    return steps;
  }

  private Owned extractStep(List<Read> reads) {
    return new Owned(
        reads.stream().map(Read::flow).distinct().toList(),
        new Step<>(
            new ExtractTask(reads.stream().map(read -> read.pending().part()).toList()),
            (extracted, took) -> {
              for (int i = 0; i < reads.size(); i++) {
                int index = i;
                Flow flow = reads.get(i).flow();
                flows.guard(
                    flow,
                    () -> {
                      ChangeRead.Result result = extracted.reads().get(index);
                      reads
                          .get(index)
                          .pending()
                          .taker()
                          .take(result, extracted.runs().get(index), took);
                      flow.rows += result.rows();
                    });
              }
            }));
  }

  private void run(List<Owned> wave) {
    TaskContext driver =
        new TaskContext(
            context.storage(),
            context.source(),
            context.budget().cancellation(),
            context.tuning(),
            true);
    List<Outcome> outcomes =
        context.runner().runAll(wave.stream().map(owned -> owned.step().task()).toList(), driver);
    Map<Flow, RuntimeException> failures = new LinkedHashMap<>();
    for (int i = 0; i < wave.size(); i++) {
      List<Flow> owners = wave.get(i).flows();
      if (outcomes.get(i) instanceof Outcome.Done done) {
        wave.get(i).step().complete(done);
        owners.forEach(flow -> flow.job.ifPresent(job -> job.stepDone(done.took())));
      } else if (outcomes.get(i) instanceof Outcome.Failed failed) {
        owners.forEach(flow -> failures.putIfAbsent(flow, failed.failure()));
      } else {
        lastHeld = lastHeld.or(() -> Optional.of(owners.get(0)));
        owners.forEach(flow -> flow.job.ifPresent(job -> job.interrupted = true));
      }
    }
    // Last, so that what the other tasks did is kept even if a failure ends the update.
    failures.forEach((flow, failure) -> flows.guard(flow, () -> flows.fault(flow, failure)));
  }
}
