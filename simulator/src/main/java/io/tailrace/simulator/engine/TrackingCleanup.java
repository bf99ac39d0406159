package io.tailrace.simulator.engine;

import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.catalog.TrackingSettings;
import io.tailrace.simulator.storage.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The cleanup of change tracking. Changes first expire, and a later commit removes them. */
final class TrackingCleanup implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMinutes(30);

  private final Server server;
  private final ScheduledExecutorService thread;
  private Instant due;

  TrackingCleanup(Server server) {
    this.server = server;
    due = server.now().plus(INTERVAL);
    thread =
        Executors.newSingleThreadScheduledExecutor(
            task -> {
              Thread worker = new Thread(task, "simulator-change-tracking");
              worker.setDaemon(true);
              return worker;
            });
    // The clock may be a test's, so no timer can be set for the next round.
    long pause = server.options().scanInterval().toNanos();
    ScheduledFuture<?> unused =
        thread.scheduleWithFixedDelay(this::watchClock, pause, pause, TimeUnit.NANOSECONDS);
  }

  /** Expires the changes that are older than the retention. */
  void expire(Catalog catalog) {
    catalog
        .tracking()
        .map(TrackingSettings::retention)
        .ifPresent(
            retention ->
                expire(
                    catalog,
                    catalog
                        .database()
                        .changeVersions()
                        .headAt(server.now().minus(retention.period(), retention.unit()))));
  }

  void expire(Catalog catalog, long version) {
    commit(transaction -> catalog.database().changeVersions().expire(transaction, version));
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void watchClock() {
    if (server.now().isBefore(due)) {
      return;
    }
    due = server.now().plus(INTERVAL);
    for (Catalog catalog : server.catalogs()) {
      if (catalog.tracking().filter(TrackingSettings::autoCleanup).isPresent()
          && !catalog.isOffline()
          && !catalog.database().readOnly()) {
        expire(catalog);
        commit(
            transaction ->
                catalog.database().tables().stream()
                    .flatMap(table -> Stream.ofNullable(table.changeHistory()))
                    .forEach(history -> history.removeExpired(transaction)));
      }
    }
  }

  private void commit(Consumer<Transaction> action) {
    Transaction transaction = server.storage().newClient(0).begin();
    action.accept(transaction);
    transaction.commit();
  }
}
