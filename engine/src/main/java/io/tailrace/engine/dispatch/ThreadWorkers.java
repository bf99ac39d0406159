package io.tailrace.engine.dispatch;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** The embedded engine: each task on a thread of this process. */
public final class ThreadWorkers implements Workers {
  private final int parallelism;
  private final Clock clock;
  private final ExecutorService threads = Executors.newCachedThreadPool(daemons("tailrace-task"));

  /** An empty one only ends the wait. */
  private final BlockingQueue<Optional<Completion>> completions = new LinkedBlockingQueue<>();

  private int running;

  public ThreadWorkers(int parallelism, Clock clock) {
    this.parallelism = parallelism;
    this.clock = clock;
  }

  /** Makes one call on another thread, and gives up at the cancellation even if the call hangs. */
  public static <T> T call(Cancellation cancellation, Supplier<T> work) {
    List<T> result = new CopyOnWriteArrayList<>();
    try (ThreadWorkers thread = new ThreadWorkers(1, new SystemClock())) {
      thread.start(0, cancellation, () -> new Outcome.Done(result.add(work.get()), Duration.ZERO));
      Optional<Completion> ended = Optional.empty();
      while (ended.isEmpty() && !cancellation.isCancelled()) {
        ended = thread.next(Duration.ofDays(1), cancellation);
      }
      cancellation.check();
      if (result.isEmpty()) {
        throw ended.orElseThrow().outcome().cause();
      }
      return result.get(0);
    }
  }

  /** A login or a read on a dead network ignores an interrupt, and must not keep the process up. */
  static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  @Override
  public int parallelism() {
    return parallelism;
  }

  @Override
  public void start(long id, Task<?> task, Lane lane, TaskContext context) {
    start(id, context.cancellation(), () -> Outcome.of(task, context));
  }

  /** Starts work that ends in an outcome. The cancellation interrupts it. */
  public void start(long id, Cancellation cancellation, Supplier<Outcome> work) {
    running++;
    threads.execute(
        () -> completions.add(Optional.of(new Completion(id, run(work, cancellation)))));
  }

  @Override
  public Optional<Completion> next(Duration atMost, Cancellation cancellation) {
    if (running == 0) {
      if (!atMost.isZero()) {
        clock.sleep(atMost, cancellation);
      }
      return Optional.empty();
    }
    Optional<Completion> next = ready();
    if (next.isEmpty() && !atMost.isZero()) {
      Runnable wake = () -> completions.add(Optional.empty());
      try (Clock.Alarm unused = clock.after(atMost, wake);
          Cancellation.Registration unusedLink = cancellation.onCancel(wake)) {
        next = completions.take();
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new Cancellation.Cancelled();
      }
    }
    running -= next.isPresent() ? 1 : 0;
    return next;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private Optional<Completion> ready() {
    Optional<Completion> next = Optional.empty();
    while (next.isEmpty() && !completions.isEmpty()) {
      next = completions.remove();
    }
    return next;
  }

  private static Outcome run(Supplier<Outcome> work, Cancellation cancellation) {
    // Unlike a bare interrupt, a future's cannot reach the thread's next task.
    FutureTask<Outcome> future = new FutureTask<>(work::get);
    try (Cancellation.Registration unused = cancellation.onCancel(() -> future.cancel(true))) {
      future.run();
      return future.get();
    } catch (CancellationException | InterruptedException cancelled) {
      return new Outcome.Cancelled();
    } catch (ExecutionException error) {
      return new Outcome.Failed(
          error.getCause() instanceof RuntimeException cause
              ? cause
              : TailraceException.of(Objects.requireNonNullElse(error.getCause(), error)));
    }
  }
}
