package io.tailrace.pipeline.task;

import io.tailrace.core.spi.Cancellation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/**
 * Lets the driver walk away from a call that hangs. A login or a read on a dead network does not
 * answer to an interrupt, yet the runtime cap must hold.
 */
public final class Background {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(threads("tailrace-source"));

  private Background() {}

  /** Calls on another thread, and throws {@link Cancellation.Cancelled} at the cancellation. */
  public static <T> T call(Cancellation cancellation, Supplier<T> work) {
    cancellation.check();
    CompletableFuture<T> result = new CompletableFuture<>();
    Future<?> running =
        THREADS.submit(
            () -> {
              try {
                result.complete(work.get());
              } catch (RuntimeException | Error failure) {
                result.completeExceptionally(failure);
              }
            });
    await(result, cancellation);
    if (cancellation.isCancelled()) {
      running.cancel(true);
      throw new Cancellation.Cancelled();
    }
    try {
      return result.join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
    }
  }

  /** Waits until the future ends, in any way, or until the cancellation. */
  public static void await(CompletableFuture<?> future, Cancellation cancellation) {
    CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    try (Cancellation.Registration unused = cancellation.onCancel(() -> cancelled.complete(true))) {
      CompletableFuture.anyOf(future.handle((result, failure) -> true), cancelled).join();
    }
  }

  static ThreadFactory threads(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
