package io.tailrace.pipeline.erase;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.update.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * Passes the pipeline's lock from {@code serve} to an erasure, and back. The request is an empty
 * file, so nothing of what is to be erased is ever stored.
 */
public final class Handover {
  private static final Duration ASK_INTERVAL = Duration.ofMillis(500);
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(2);

  /** Longer than the lease of an update that was killed. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(90);

  /** A request whose maker has not taken the free lock by then is that of a killed erasure. */
  private static final Duration ABANDONED_AFTER = Duration.ofSeconds(10);

  private final PipelineSpec pipeline;
  private final Storage storage;
  private final Clock clock;
  private final String request;

  public Handover(PipelineSpec pipeline, Environment environment) {
    this.pipeline = pipeline;
    this.storage = environment.storage();
    this.clock = environment.clock();
    this.request = pipeline.stateFolder() + "/handover";
  }

  /** Takes the lock, and asks for it while an update holds it. */
  Storage.Lock take(Runnable onWait, Cancellation cancellation) throws IOException {
    Optional<Storage.Lock> lock = storage.tryLock(pipeline.lockFile());
    if (lock.isPresent()) {
      return lock.get();
    }
    onWait.run();
    Duration until = clock.ticks().plus(LONGEST_WAIT);
    try {
      while (lock.isEmpty() && clock.ticks().compareTo(until) < 0) {
        storage.replace(request, new byte[0]);
        clock.sleep(ASK_INTERVAL, cancellation);
        cancellation.check();
        lock = storage.tryLock(pipeline.lockFile());
      }
    } finally {
      withdraw();
    }
    return lock.orElseThrow(() -> EraseErrors.updateRunning(pipeline));
  }

  /** Runs an update. If the lock is asked for, it stops the update, waits, and runs it again. */
  public <T> T serve(Cancellation stop, Function<Cancellation, T> update, Runnable onHandover) {
    while (true) {
      Cancellation own = new Cancellation();
      T outcome;
      boolean asked;
      try (Cancellation.Registration unused = stop.onCancel(own::cancel)) {
        Thread watcher = new Thread(() -> cancelOnRequest(own), "tailrace-handover");
        watcher.setDaemon(true);
        watcher.start();
        outcome = update.apply(own);
        asked = own.isCancelled() && !stop.isCancelled();
      } finally {
        own.cancel();
      }
      if (asked) {
        onHandover.run();
        awaitReturn(stop);
      }
      if (!asked || stop.isCancelled()) {
        return outcome;
      }
    }
  }

  private void cancelOnRequest(Cancellation update) {
    do {
      clock.sleep(WATCH_INTERVAL, update);
    } while (!update.isCancelled() && !isRequested());
    update.cancel();
  }

  private void awaitReturn(Cancellation stop) {
    Duration until = clock.ticks().plus(ABANDONED_AFTER);
    while (!stop.isCancelled() && clock.ticks().compareTo(until) < 0 && isRequested()) {
      clock.sleep(ASK_INTERVAL, stop);
    }
    withdraw();
    while (!stop.isCancelled() && isLocked()) {
      clock.sleep(WATCH_INTERVAL, stop);
    }
  }

  private boolean isRequested() {
    return unlessFailing(() -> storage.find(request).isPresent());
  }

  private boolean isLocked() {
    return unlessFailing(
        () -> {
          Optional<Storage.Lock> lock = storage.tryLock(pipeline.lockFile());
          lock.ifPresent(Storage.Lock::close);
          return lock.isEmpty();
        });
  }

  private void withdraw() {
    boolean unused =
        unlessFailing(
            () -> {
              storage.delete(request);
              return true;
            });
  }

  private interface Question {
    boolean ask() throws IOException;
  }

  /** False if the storage fails. The update or the erasure meets that itself, and reports it. */
  private static boolean unlessFailing(Question question) {
    try {
      return question.ask();
    } catch (IOException | UncheckedIOException | TailraceException failure) {
      LoggerFactory.getLogger(Handover.class)
          .debug("The storage failed during a handover", failure);
      return false;
    }
  }
}
