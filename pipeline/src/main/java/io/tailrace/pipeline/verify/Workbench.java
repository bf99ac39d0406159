package io.tailrace.pipeline.verify;

import io.tailrace.core.log.Position;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.task.Limits;
import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.task.ThreadRunner;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.work.Allowance;
import io.tailrace.pipeline.work.Step;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.storage.Storages;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Where a verification does its work: on this machine's threads, whatever the pipeline's engine,
 * and in a temporary folder, since it may have no right to write to the lake.
 */
final class Workbench implements AutoCloseable {
  private static final Duration STEP_TIME = Duration.ofSeconds(10);

  final Storage lake;
  final Clock clock;
  final Allowance allowance;

  /** Its storage is the temporary folder. */
  final TaskContext scratch;

  private final Path folder;
  private final TaskRunner runner;

  Workbench(PipelineSpec pipeline, Environment seams, Cancellation cancellation)
      throws IOException {
    int parallelism =
        Math.min(
            Runtime.getRuntime().availableProcessors(),
            TaskRunner.parallelism(pipeline, Integer.MAX_VALUE));
    Limits tuning = seams.tuning().apply(parallelism);
    this.lake = seams.storage();
    this.clock = seams.clock();
    this.allowance = new Allowance(tuning, parallelism, STEP_TIME);
    this.folder = Files.createTempDirectory("tailrace-verify");
    this.runner = new ThreadRunner(parallelism, clock);
    this.scratch =
        new TaskContext(
            Storages.open(folder.toString(), Map.of()),
            new SqlServer(pipeline.connection(), tuning.retryDelay()),
            cancellation,
            tuning,
            false);
  }

  TaskContext inLake() {
    return new TaskContext(lake, scratch.source(), scratch.cancellation(), scratch.tuning(), false);
  }

  /** How far capture has come. */
  Optional<Position> head() {
    Cancellation cancellation = scratch.cancellation();
    return Background.call(
            cancellation,
            () -> scratch.source().poller(cancellation).poll(List.of(), 1, Optional.empty()))
        .head();
  }

  /** Runs steps side by side, and throws the first failure. */
  void run(List<? extends Step<?>> steps, TaskContext context) {
    List<Outcome> outcomes =
        runner.runAll(steps.stream().<Task<?>>map(Step::task).toList(), context);
    context.cancellation().check();
    for (int i = 0; i < steps.size(); i++) {
      if (outcomes.get(i) instanceof Outcome.Failed failed) {
        throw failed.failure();
      }
      steps.get(i).complete((Outcome.Done) outcomes.get(i));
    }
  }

  /** Makes runs of each of some things, side by side. */
  <T> List<List<Run>> runsOfEach(List<T> things, Function<T, List<Run>> work) {
    record Made(List<Run> runs) implements Serializable {}
    List<List<Run>> all = new ArrayList<>();
    run(
        things.stream()
            .map(
                thing ->
                    new Step<Made>(
                        unused -> new Made(work.apply(thing)),
                        (made, took) -> all.add(made.runs())))
            .toList(),
        scratch);
    return all;
  }

  void discard(String path) {
    try {
      scratch.storage().delete(path);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() throws IOException {
    runner.close();
    scratch.source().close();
    Storages.open(String.valueOf(folder.getParent()), Map.of())
        .delete(String.valueOf(folder.getFileName()));
  }
}
