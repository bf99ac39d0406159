package io.tailrace.pipeline.alert;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.model.WebhookSpec;
import io.tailrace.core.spi.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides when a pipeline's alerts are posted: soon, together, and not again at every retry. */
public final class Webhook {
  /** One cause often stops many tables, which then share a message. */
  private static final Duration GATHER = Duration.ofSeconds(2);

  private static final Duration TRY_AGAIN_AFTER = Duration.ofMinutes(1);
  private static final Duration REMIND_AFTER = Duration.ofHours(1);

  private final String pipeline;
  private final WebhookSpec spec;
  private final Clock clock;

  /** When each trouble that still lasts was last posted. */
  private final Map<String, Instant> told = new ConcurrentHashMap<>();

  public Webhook(String pipeline, WebhookSpec spec, Clock clock) {
    this.pipeline = pipeline;
    this.spec = spec;
    this.clock = clock;
  }

  /**
   * Watches one run until it is closed.
   *
   * @param warn is told, on any thread, of alerts that were not delivered
   */
  public Watch watch(Consumer<String> warn) {
    return new Watch(warn);
  }

  /** Posts from a thread of its own, so that a slow webhook does not slow the update. */
  public final class Watch implements AutoCloseable {
    private final Consumer<String> warn;
    private final Map<String, Alert> seen = new HashMap<>();
    private final List<Alert> pending = new ArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Semaphore due = new Semaphore(0);
    private @Nullable Thread sender;

    private Watch(Consumer<String> warn) {
      this.warn = warn;
    }

    public void onEvent(Event event) {
      Alert.of(event).ifPresent(this::add);
    }

    /** For a failure that left no event. */
    public void onFailure(TailraceException error) {
      add(Alert.of(error));
    }

    private void add(Alert alert) {
      // An update's last event repeats the error of its first failed table.
      if (alert.table() == null
          && seen.values().stream().anyMatch(other -> other.message().equals(alert.message()))) {
        return;
      }
      seen.put(alert.subject(), alert);
      Instant last = told.get(alert.subject());
      if (last != null && clock.now().isBefore(last.plus(REMIND_AFTER))) {
        return;
      }
      queue(List.of(alert));
      if (sender == null) {
        sender = new Thread(this::send, "tailrace-webhook");
        sender.setDaemon(true);
        sender.start();
      }
    }

    private synchronized void queue(List<Alert> alerts) {
      pending.addAll(alerts);
      due.release();
    }

    private synchronized List<Alert> take() {
      List<Alert> alerts = List.copyOf(pending);
      pending.clear();
      return alerts;
    }

    private void send() {
      Delivery delivery = new Delivery(pipeline, spec);
      Duration pause = GATHER;
      try {
        for (boolean last = false; !last; ) {
          due.acquire();
          last = closed.await(pause.toMillis(), TimeUnit.MILLISECONDS);
          pause = deliver(delivery, take()) ? GATHER : TRY_AGAIN_AFTER;
        }
      } catch (InterruptedException givenUp) {
        // close() has said so.
      }
    }

    private boolean deliver(Delivery delivery, List<Alert> alerts) throws InterruptedException {
      Optional<String> problem =
          alerts.isEmpty() ? Optional.empty() : delivery.post(alerts, clock.now());
      if (problem.isPresent()) {
        undelivered(problem.get());
        queue(alerts);
      } else {
        alerts.forEach(alert -> told.put(alert.subject(), clock.now()));
      }
      return problem.isEmpty();
    }

    private void undelivered(String problem) {
      warn.accept("An alert did not reach the webhook: " + problem + ". Check webhook.url.");
    }

    /** Posts what is left. A trouble that this run did not meet is news when it comes back. */
    @Override
    public void close() {
      closed.countDown();
      due.release();
      try {
        if (sender != null) {
          sender.join(Delivery.PATIENCE.plusMillis(500).toMillis());
          if (sender.isAlive()) {
            sender.interrupt();
            undelivered("it did not answer in time");
          }
        }
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
      }
      told.keySet().retainAll(seen.keySet());
    }
  }
}
