package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The capture and cleanup jobs of one database, on a thread of their own. They belong to the server
 * and know the database by name, so they outlive a restore.
 */
final class Jobs {
  /** The two jobs. */
  enum Type {
    CAPTURE,
    CLEANUP;

    String text() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final LocalTime CLEANUP_TIME = LocalTime.of(2, 0);
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(10);

  private final Server server;
  private final String databaseName;
  private final LogReader reader;
  private final Client client;
  private final Map<Type, UUID> ids = new ConcurrentSkipListMap<>();
  private final ScheduledExecutorService thread;
  private volatile JobSettings settings = JobSettings.INITIAL;

  /** Stands for one start of the capture job, and is null while it is stopped. */
  private final AtomicReference<@Nullable Object> run = new AtomicReference<>();

  private Instant nextCleanup;
  private boolean watchesClock;

  Jobs(Server server, String databaseName) {
    this.server = server;
    this.databaseName = databaseName;
    reader = new LogReader(server);
    client = server.storage().newClient(0);
    nextCleanup = cleanupAfter(server.now());
    thread =
        Executors.newSingleThreadScheduledExecutor(
            task -> {
              Thread worker = new Thread(task, "simulator-capture-" + databaseName);
              worker.setDaemon(true);
              return worker;
            });
  }

  LogReader reader() {
    return reader;
  }

  JobSettings settings() {
    return settings;
  }

  /** The capture job takes them up when it next starts. */
  void setSettings(JobSettings changed) {
    settings = changed;
  }

  Map<Type, UUID> ids() {
    return Collections.unmodifiableMap(ids);
  }

  String name(Type type) {
    return "cdc." + databaseName + "_" + type.text();
  }

  /** A new capture job makes its first scan after one interval. */
  synchronized void add(Type type, boolean start) {
    if (ids.putIfAbsent(type, UUID.randomUUID()) != null) {
      return;
    }
    if (type == Type.CAPTURE && start) {
      startCapture(interval(settings));
    }
    if (type == Type.CLEANUP && !watchesClock) {
      watchesClock = true;
      later(server.options().scanInterval(), this::watchClock);
    }
  }

  synchronized void drop(Type type) {
    ids.remove(type);
    if (type == Type.CAPTURE) {
      run.set(null);
    }
    if (ids.isEmpty()) {
      settings = JobSettings.INITIAL;
    }
  }

  void dropAll() {
    drop(Type.CAPTURE);
    drop(Type.CLEANUP);
  }

  /** Returns false if it is running already. */
  boolean startCapture(Duration delay) {
    Object started = new Object();
    JobSettings taken = settings;
    if (!run.compareAndSet(null, started)) {
      return false;
    }
    later(delay, () -> poll(started, taken));
    return true;
  }

  boolean capturing() {
    return run.get() != null;
  }

  /** Returns false if it was not running. A cycle under way still ends. */
  boolean stopCapture() {
    return run.getAndSet(null) != null;
  }

  void cleanUp(Database database, Consumer<Consumer<Transaction>> steps) {
    new Cleanup(database, reader, steps)
        .expire(Duration.ofMinutes(settings.retentionMinutes()), settings.threshold());
  }

  void close() {
    dropAll();
    client.cancel();
    thread.shutdownNow();
  }

  private void poll(Object started, JobSettings taken) {
    BooleanSupplier wanted = () -> run.get() == started;
    attempt(
        database -> {
          if (reader.awaitsAChange(database)) {
            reader.history().foundNothing();
          } else {
            reader.scan(client, database, taken.maxTransactions(), taken.maxScans(), wanted);
          }
        });
    if (!taken.continuous()) {
      run.compareAndSet(started, null);
    } else if (wanted.getAsBoolean()) {
      later(interval(taken), () -> poll(started, taken));
    }
  }

  /** The clock may be a test's, so no timer can be set for the hour of the cleanup. */
  private void watchClock() {
    Instant now = server.now();
    if (!now.isBefore(nextCleanup)) {
      nextCleanup = cleanupAfter(now);
      if (ids.containsKey(Type.CLEANUP)) {
        attempt(database -> cleanUp(database, this::inOwnTransaction));
      }
    }
    later(server.options().scanInterval(), this::watchClock);
  }

  private void attempt(Consumer<Database> step) {
    try {
      server
          .find(databaseName)
          .filter(catalog -> catalog.cdcEnabled() && !catalog.isOffline())
          .map(Catalog::database)
          .filter(database -> !database.readOnly())
          .ifPresent(step);
    } catch (SqlError error) {
      reader.history().failed(error);
    }
  }

  private void inOwnTransaction(Consumer<Transaction> action) {
    Transaction transaction = client.begin();
    try {
      action.accept(transaction);
      transaction.commit();
    } finally {
      transaction.rollBack();
    }
  }

  private Duration interval(JobSettings taken) {
    Long seconds = taken.pollingSeconds();
    if (seconds == null) {
      return server.options().scanInterval();
    }
    return seconds == 0 ? SHORTEST_PAUSE : Duration.ofSeconds(seconds);
  }

  private Instant cleanupAfter(Instant time) {
    ZonedDateTime today = time.atZone(server.options().timeZone()).with(CLEANUP_TIME);
    return (today.toInstant().isAfter(time) ? today : today.plusDays(1).with(CLEANUP_TIME))
        .toInstant();
  }

  /** A fault of the simulator's own is printed, where the executor would keep it to itself. */
  private void later(Duration delay, Runnable task) {
    Runnable reporting =
        () -> {
          try {
            task.run();
          } catch (RuntimeException | Error fault) {
            if (!thread.isShutdown()) {
              Thread worker = Thread.currentThread();
              worker.getUncaughtExceptionHandler().uncaughtException(worker, fault);
            }
          }
        };
    ScheduledFuture<?> unused = thread.schedule(reporting, delay.toNanos(), TimeUnit.NANOSECONDS);
  }
}
