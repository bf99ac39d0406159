package io.tailrace.spark.executor;

import io.tailrace.core.error.Cancellation;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Lets a Spark task pull what a reader pushes. The reader has a thread of its own, so it fetches
 * while Spark works, and a killed task need not wait for a socket that ignores interrupts.
 */
public final class Prefetch<T> implements AutoCloseable {
  public interface Producer<T> {
    void produce(Consumer<T> to, Cancellation cancellation);
  }

  private static final int AHEAD = 2;
  private static final long LOOK_UP_MILLIS = 100;

  /** With neither an item nor a failure, it is the end. */
  private record Message<T>(@Nullable T item, @Nullable Throwable failure) {}

  private final BlockingQueue<Message<T>> queue = new ArrayBlockingQueue<>(AHEAD);
  private final Cancellation cancellation = new Cancellation();
  private final Thread thread;
  private boolean ended;

  public Prefetch(Producer<T> producer) {
    thread = new Thread(() -> run(producer), "tailrace-read");
    thread.setDaemon(true);
    thread.start();
  }

  /** Empty once the producer has returned. It throws what the producer threw. */
  public Optional<T> next() {
    if (ended) {
      return Optional.empty();
    }
    Message<T> message = take();
    if (message.failure() instanceof Error error) {
      throw error;
    }
    if (message.failure() instanceof RuntimeException failure) {
      throw failure;
    }
    ended = message.item() == null;
    return Optional.ofNullable(message.item());
  }

  @Override
  public void close() {
    if (!ended) {
      cancellation.cancel();
      thread.interrupt();
    }
  }

  private void run(Producer<T> producer) {
    Throwable failure = null;
    try {
      producer.produce(item -> put(new Message<>(item, null)), cancellation);
    } catch (RuntimeException | Error thrown) {
      failure = thrown;
    }
    try {
      put(new Message<>(null, failure));
    } catch (Cancellation.Cancelled closed) {
      // Nobody waits for the news.
    }
  }

  private void put(Message<T> message) {
    try {
      do {
        cancellation.check();
      } while (!queue.offer(message, LOOK_UP_MILLIS, TimeUnit.MILLISECONDS));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Cancellation.Cancelled();
    }
  }

  private Message<T> take() {
    try {
      while (true) {
        Optional.ofNullable(TaskContext.get()).ifPresent(TaskContext::killTaskIfInterrupted);
        Message<T> message = queue.poll(LOOK_UP_MILLIS, TimeUnit.MILLISECONDS);
        if (message != null) {
          return message;
        }
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Cancellation.Cancelled();
    }
  }
}
