package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.CommittedTransaction;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.LockMode;
import io.tailrace.simulator.storage.LogRecord;
import io.tailrace.simulator.storage.Lsn;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.storage.TransactionLog;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Reads the log of one database into its change tables, for the job or for sp_cdc_scan. */
final class LogReader {

  private final Server server;
  private final ScanHistory history;
  private final UnwrittenDefaults unwritten = new UnwrittenDefaults();

  /** An empty table. Its lock keeps scans apart, and waits for it can be cancelled like any. */
  private final Table gate;

  private volatile Instant lastEntry;

  LogReader(Server server) {
    this.server = server;
    history = new ScanHistory(server);
    lastEntry = server.now();
    Transaction transaction = server.storage().newClient(0).begin();
    gate =
        server
            .require("tempdb")
            .database()
            .createPrivateTable(
                transaction,
                Table.Kind.TEMPORARY,
                "#scan",
                TableDefinition.of(List.of(), List.of()));
    transaction.commit();
  }

  UnwrittenDefaults unwrittenDefaults() {
    return unwritten;
  }

  ScanHistory history() {
    return history;
  }

  /** Waits for the cycle under way, and lets no other start until the transaction ends. */
  void holdOff(Transaction transaction) {
    transaction.lock(gate, LockMode.EXCLUSIVE);
  }

  /**
   * On a quiet database, the job leaves the head below a new instance until an idle entry is due.
   */
  boolean awaitsAChange(Database database) {
    List<CommittedTransaction> pending = database.log().pending(Integer.MAX_VALUE);
    return !pending.isEmpty()
        && !idleEntryIsDue()
        && pending.stream()
            .flatMap(transaction -> transaction.records().stream())
            .allMatch(
                entry ->
                    entry instanceof LogRecord.Note note
                        && note.content() instanceof Notes.Enabled);
  }

  private boolean
      idleEntryIsDue() { // A real server measures this on its local clock, which goes back when
    // daylight saving ends.
    return !server
        .localTime(server.now())
        .isBefore(server.localTime(lastEntry).plus(server.options().idleInterval()));
  }

  /** Runs cycles until the log is read or a limit is reached, while it is still wanted. */
  void scan(
      Client client,
      Database database,
      int maxTransactions,
      int maxCycles,
      BooleanSupplier wanted) {
    boolean more = true;
    for (int cycle = 0; more && cycle < maxCycles; cycle++) {
      Transaction transaction = client.begin();
      try {
        holdOff(transaction);
        // What else changes the instances holds the gate, but for an enable, and until that
        // commits its instance has no start.
        Metadata metadata = new Metadata(database, transaction, Set.of(Hint.NOLOCK));
        more = wanted.getAsBoolean() && cycle(metadata, maxTransactions, cycle == 0);
        transaction.commit();
      } finally {
        transaction.rollBack();
      }
    }
  }

  /** Returns whether more may be waiting. */
  private boolean cycle(Metadata metadata, int maxTransactions, boolean first) {
    TransactionLog log = metadata.database().log();
    List<CommittedTransaction> pending = log.pending(maxTransactions);
    List<CommittedTransaction> taken = beforeLaterDdl(pending);
    Optional<ScanCycle.Outcome> outcome = Optional.empty();
    if (!taken.isEmpty()) {
      outcome = new ScanCycle(server, metadata, unwritten).capture(taken);
      log.discardThrough(taken.get(taken.size() - 1).commitLsn());
    }
    if (outcome.isPresent()) {
      lastEntry = outcome.get().lastCommit();
      history.captured(outcome.get());
    } else if (first) {
      history.foundNothing();
      if (idleEntryIsDue()) {
        addIdleEntry(metadata, () -> {});
      }
    }
    return taken.size() < pending.size() || pending.size() == maxTransactions;
  }

  /** DDL can fail a cycle, which must not hold back the commits before it. */
  private static List<CommittedTransaction> beforeLaterDdl(List<CommittedTransaction> pending) {
    for (int i = 1; i < pending.size(); i++) {
      if (pending.get(i).records().stream()
          .anyMatch(
              entry ->
                  entry instanceof LogRecord.Note note
                      && note.content() instanceof Notes.Altered)) {
        return pending.subList(0, i);
      }
    }
    return pending;
  }

  /** Captures all that is pending, and adds an idle entry whether or not one is due. */
  void addIdleEntry(Database database, Runnable beforeItsTime) {
    Client client = server.storage().newClient(0);
    boolean added = false;
    while (!added) {
      scan(client, database, Integer.MAX_VALUE, Integer.MAX_VALUE, () -> true);
      Transaction transaction = client.begin();
      try {
        holdOff(transaction);
        added =
            addIdleEntry(new Metadata(database, transaction, Set.of(Hint.NOLOCK)), beforeItsTime);
        transaction.commit();
      } finally {
        transaction.rollBack();
      }
    }
  }

  /** Returns false if a commit is still unread. As on a real server, the time is taken last. */
  private boolean addIdleEntry(Metadata metadata, Runnable beforeItsTime) {
    OptionalLong lsn = metadata.database().log().idleLsn();
    if (lsn.isPresent()) {
      beforeItsTime.run();
      lastEntry = server.now();
      LocalDateTime time = server.localTime(lastEntry);
      metadata.insert(
          CdcTable.LSN_TIME_MAPPING,
          Lsn.bytes(lsn.getAsLong()),
          time,
          time,
          new byte[1],
          Lsns.zero());
    }
    return lsn.isPresent();
  }
}
