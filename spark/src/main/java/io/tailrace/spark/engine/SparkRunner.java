package io.tailrace.spark.engine;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.task.SystemClock;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.task.ThreadRunner;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * The Spark engine. Each task is a job of its own, for which a thread of the driver waits. One job
 * for a whole wave would take every slot of the cluster, whatever the source's connections allow.
 */
final class SparkRunner implements TaskRunner {
  private final PipelineSpec pipeline;
  private final Cluster cluster;
  private final Semaphore connections;

  SparkRunner(PipelineSpec pipeline, Cluster cluster) {
    this.pipeline = pipeline;
    this.cluster = cluster;
    this.connections = new Semaphore(pipeline.connection().maxConnections(), true);
  }

  @Override
  public int parallelism() {
    return TaskRunner.parallelism(pipeline, cluster.slots().orElse(Integer.MAX_VALUE));
  }

  @Override
  public List<Outcome> runAll(List<? extends Task<?>> tasks, TaskContext driver) {
    return start(tasks, driver).join();
  }

  @Override
  public CompletableFuture<List<Outcome>> start(List<? extends Task<?>> tasks, TaskContext driver) {
    ThreadRunner waiters = new ThreadRunner(parallelism(), new SystemClock());
    List<Task<Outcome>> jobs =
        tasks.stream().<Task<Outcome>>map(task -> unused -> run(task, driver)).toList();
    return waiters
        .start(jobs, driver)
        // Closing interrupts those that still wait, and they cancel their jobs.
        .whenComplete((outcomes, failure) -> waiters.close())
        .thenApply(
            outcomes ->
                outcomes.stream()
                    .map(
                        waited ->
                            waited instanceof Outcome.Done done ? (Outcome) done.result() : waited)
                    .toList());
  }

  @Override
  public void close() {}

  private Outcome run(Task<?> task, TaskContext driver) {
    int needed = task instanceof Task.OfSource ? 1 : 0;
    try {
      // Not on this thread, since an interrupt would leave Spark half started.
      JavaSparkContext spark =
          CompletableFuture.supplyAsync(cluster::context, Cluster::onOwnThread).get();
      connections.acquire(needed);
      try {
        driver.cancellation().check();
        return submit(spark, task, driver);
      } finally {
        connections.release(needed);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return new Outcome.Unfinished();
    } catch (ExecutionException failure) {
      throw explained(Objects.requireNonNullElse(failure.getCause(), failure));
    }
  }

  private Outcome submit(JavaSparkContext spark, Task<?> task, TaskContext driver)
      throws InterruptedException, ExecutionException {
    spark.setJobDescription("%s: %s".formatted(pipeline.name(), task.getClass().getSimpleName()));
    ShippedTask shipped =
        new ShippedTask(
            task,
            driver.storage(),
            pipeline.stateFolder(),
            pipeline.connection(),
            driver.source().zone(),
            driver.tuning());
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
