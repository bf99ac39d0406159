package io.tailrace.pipeline.task;

import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The embedded engine: tasks on threads of the driver's process. */
public final class ThreadRunner implements TaskRunner {
  private final int parallelism;
  private final Clock clock;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Background.threads("tailrace-task"));

  public ThreadRunner(int parallelism, Clock clock) {
    this.parallelism = parallelism;
    this.clock = clock;
  }

  @Override
  public int parallelism() {
    return parallelism;
  }

  @Override
  public List<Outcome> runAll(List<? extends Task<?>> tasks, TaskContext driver) {
    return start(tasks, driver).join();
  }

  /** Each call has threads of its own, so that its tasks never queue behind another's. */
  @Override
  public CompletableFuture<List<Outcome>> start(List<? extends Task<?>> tasks, TaskContext driver) {
    Map<Integer, Outcome> outcomes = new ConcurrentHashMap<>();
    AtomicInteger next = new AtomicInteger();
    Runnable worker =
        () -> {
          for (int i = next.getAndIncrement(); i < tasks.size(); i = next.getAndIncrement()) {
            outcomes.put(i, Outcome.of(tasks.get(i), driver, clock));
          }
        };
    CompletableFuture<?>[] workers =
        Stream.generate(() -> CompletableFuture.runAsync(worker, threads))
            .limit(Math.min(parallelism, tasks.size()))
            .toArray(CompletableFuture[]::new);
    CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    Cancellation.Registration link = driver.cancellation().onCancel(() -> cancelled.complete(true));
    return CompletableFuture.anyOf(CompletableFuture.allOf(workers), cancelled)
        .thenApply(
            unused -> {
              link.close();
              return IntStream.range(0, tasks.size())
                  .mapToObj(i -> outcomes.getOrDefault(i, new Outcome.Unfinished()))
                  .toList();
            });
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
