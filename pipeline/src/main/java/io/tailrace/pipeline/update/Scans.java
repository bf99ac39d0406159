package io.tailrace.pipeline.update;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.work.Scan;
import io.tailrace.pipeline.work.Work;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Reads snapshots while the driver goes on with the changes. A scan can wait for a lock, or be one
 * query over a whole table, and neither may hold up the other tables.
 */
final class Scans {
  private record Running(
      Job job,
      Wave wave,
      Cancellation cancellation,
      Cancellation.Registration link,
      CompletableFuture<List<Outcome>> outcomes) {}

  private final Context context;
  private final Flows flows;
  private final Commits commits;
  private final Runnable onProgress;
  private final Map<Flow, Running> running = new LinkedHashMap<>();

  Scans(Context context, Flows flows, Commits commits, Runnable onProgress) {
    this.context = context;
    this.flows = flows;
    this.commits = commits;
    this.onProgress = onProgress;
  }

  /** Keeps the snapshots going for that long, or until none has more to read. */
  void advance(Duration time) {
    CompletableFuture<Boolean> timeUp = new CompletableFuture<>();
    try (Clock.Alarm unused = context.clock().after(time, () -> timeUp.complete(true))) {
      collect();
      while (!timeUp.isDone() && startMore()) {
        CompletableFuture<?>[] events =
            Stream.concat(Stream.of(timeUp), running.values().stream().map(Running::outcomes))
                .toArray(CompletableFuture[]::new);
        Background.await(CompletableFuture.anyOf(events), context.budget().cancellation());
        collect();
      }
    }
  }

  /** Ends all reads, and keeps the chunks that are finished. */
  void stop() {
    for (Running scan : running.values()) {
      scan.cancellation().cancel();
      scan.outcomes().join();
    }
    collect();
  }

  /** Whether any is running afterwards. */
  private boolean startMore() {
    context.budget().cancellation().check();
    for (Flow flow : flows.working()) {
      // A second table always gets its turn, so that one which is stuck stops no other.
      if (running.size() > 1
          && running.values().stream().mapToInt(scan -> scan.wave().size()).sum()
              >= context.runner().parallelism()) {
        break;
      }
      if (flow.canWork() && !flow.work().orElseThrow().isScanned() && !running.containsKey(flow)) {
        context.faults().guard(flow, () -> start(flow, flow.job.orElseThrow()));
      }
    }
    return !running.isEmpty();
  }

  private void start(Flow flow, Job job) {
    Wave wave = new Wave(context);
    job.work
        .scanSteps(subject(flow, job.work), flow.table(), context.allowance())
        .forEach(step -> wave.add(step, List.of(flow)));
    Cancellation cancellation = new Cancellation();
    Cancellation.Registration link = context.budget().cancellation().onCancel(cancellation::cancel);
    running.put(flow, new Running(job, wave, cancellation, link, wave.start(cancellation)));
  }

  private void collect() {
    for (Flow flow : List.copyOf(running.keySet())) {
      Running scan = Objects.requireNonNull(running.get(flow));
      boolean wanted = flow.isActive() && flow.job.equals(Optional.of(scan.job()));
      if (wanted && !scan.outcomes().isDone()) {
        continue;
      }
      running.remove(flow);
      scan.link().close();
      scan.cancellation().cancel();
      if (wanted) {
        scan.wave().finish(scan.outcomes().join());
        onProgress.run();
      }
    }
    commits.stage(flows.working(), context.tuning().stageAfter());
  }

  private Scan.Subject subject(Flow flow, Work work) {
    TableDescription table = flow.description.orElseThrow();
    return new Scan.Subject(
        new SnapshotSource(
            table.name(),
            table.instance().sourceObjectId(),
            work.target().layout().columns(),
            work.scan().orElseThrow().chunkKey(),
            work.from().serverTime() == null ? Lsn.ZERO : work.from().lsn(),
            context.server().snapshotIsolation()),
        table.estimatedRows(),
        flow.configuration().allowTableLock(),
        rows -> {
          flow.rows += rows;
          flow.job.orElseThrow().unstagedProgress = true;
        });
  }
}
