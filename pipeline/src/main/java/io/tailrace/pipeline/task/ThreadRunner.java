package io.tailrace.pipeline.task;

import io.tailrace.core.seam.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The embedded engine: tasks on threads of the driver's process. */
public final class ThreadRunner implements TaskRunner {
  private final int parallelism;
  private final Clock clock;
  private final ExecutorService threads;

  public ThreadRunner(int parallelism, Clock clock) {
    this.parallelism = parallelism;
    this.clock = clock;
    this.threads = Executors.newFixedThreadPool(parallelism, Background.threads("tailrace-task"));
  }

  @Override
  public int parallelism() {
    return parallelism;
  }

  @Override
  public List<Outcome> runAll(List<? extends Task<?>> tasks, TaskContext driver) {
    List<CompletableFuture<Outcome>> outcomes =
        tasks.stream()
            .map(
                task ->
                    CompletableFuture.supplyAsync(() -> Outcome.of(task, driver, clock), threads))
            .toList();
    Background.await(
        CompletableFuture.allOf(outcomes.toArray(CompletableFuture[]::new)), driver.cancellation());
    return outcomes.stream().map(outcome -> outcome.getNow(new Outcome.Unfinished())).toList();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
