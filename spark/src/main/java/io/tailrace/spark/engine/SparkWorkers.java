package io.tailrace.spark.engine;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.engine.dispatch.Completion;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.engine.dispatch.Workers;
import io.tailrace.pipeline.update.EngineProvider;
import io.tailrace.sqlserver.TableReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * The Spark engine. Each heavy task is a Spark job of its own, for which a thread of the driver
 * waits. Polls, commits and other light tasks run on the driver.
 */
final class SparkWorkers implements Workers {
  private final PipelineSpec pipeline;
  private final Cluster cluster;
  private final ThreadWorkers threads = new ThreadWorkers(1, new SystemClock());

  SparkWorkers(PipelineSpec pipeline, Cluster cluster) {
    this.pipeline = pipeline;
    this.cluster = cluster;
  }

  @Override
  public int parallelism() {
    return EngineProvider.parallelism(pipeline, cluster.slots().orElse(Integer.MAX_VALUE));
  }

  @Override
  public void start(long id, Task<?> task, Lane lane, TaskContext driver) {
    if (lane.isHeavy() && task instanceof Serializable) {
      threads.start(id, driver.cancellation(), () -> run(task, driver));
    } else {
      threads.start(id, task, lane, driver);
    }
  }

  @Override
  public Optional<Completion> next(Duration atMost, Cancellation cancellation) {
    return threads.next(atMost, cancellation);
  }

  @Override
  public void close() {
    threads.close();
  }

  private Outcome run(Task<?> task, TaskContext driver) {
    try {
      // Not on this thread, since an interrupt would leave Spark half started.
      return submit(
          CompletableFuture.supplyAsync(cluster::context, Cluster::onOwnThread).get(),
          task,
          driver);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return new Outcome.Cancelled();
    } catch (ExecutionException failure) {
      return new Outcome.Failed(explained(Objects.requireNonNullElse(failure.getCause(), failure)));
    }
  }

  private Outcome submit(JavaSparkContext spark, Task<?> task, TaskContext driver)
      throws InterruptedException, ExecutionException {
    spark.setJobDescription("%s: %s".formatted(pipeline.name(), task.getClass().getSimpleName()));
    TableReader source = (TableReader) driver.source();
    ShippedTask shipped =
        new ShippedTask(
            task,
            driver.storage(),
            driver.tables(),
            pipeline.stateFolder(),
            pipeline.connection(),
            source.database().qualifier(),
            source.method(),
            source.zone(),
            driver.limits());
    JavaFutureAction<List<byte[]>> job =
        spark.parallelize(List.of(0), 1).map(shipped).collectAsync();
    try {
      return ShippedTask.outcome(job.get().get(0));
    } finally {
      job.cancel(true);
    }
  }

  private static TailraceException explained(Throwable failure) {
    return failure instanceof TailraceException known
        ? known
        : new TailraceException(
            ErrorCode.ENGINE_FAILED,
            "Spark could not run a task: " + Cluster.firstLine(failure),
            "Look at the executors' logs and memory, then run again; nothing was lost.",
            failure);
  }
}
