package io.tailrace.simulator.storage;

import io.tailrace.simulator.value.SqlError;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One statement's access to a table.
 *
 * <p>A plain read waits for conflicting table locks but holds none, so a client that is slow to
 * take its rows holds up nobody.
 */
public final class TableReader {
  /** Beyond this many seeks, one lock covers the table. */
  private static final int MAX_RANGE_LOCKS = 64;

  private static final int LOOKUPS_TO_ESCALATE = 5000;
  private static final int LOOKUPS_TO_TRY_AGAIN = 1250;

  /** Which version of a row is read. */
  enum View {
    DIRTY,
    COMMITTED,
    VERSIONED
  }

  final Transaction transaction;
  final Table table;
  final Contents contents;
  final View view;
  final long snapshot;
  final boolean skipsLockedRows;
  final boolean waitsForClaims;

  private final Isolation isolation;
  private final boolean claimsRows;
  private final int timeoutMillis;
  private int rangeLockCount;
  private long lookupCount;

  TableReader(Transaction transaction, Table table, Set<Hint> hints, boolean writing) {
    this.transaction = transaction;
    this.table = table;
    Database database = table.database();
    boolean shared = table.kind() == Table.Kind.PERMANENT;
    if (writing && shared && database.readOnly()) {
      throw new SqlError(
          3906,
          "Failed to update database \"%s\" because the database is read-only."
              .formatted(database.name()));
    }
    isolation = shared ? isolation(transaction.client(), hints) : Isolation.READ_COMMITTED;
    timeoutMillis = hints.contains(Hint.NOWAIT) ? 0 : transaction.client().lockTimeoutMillis();
    skipsLockedRows = hints.contains(Hint.READPAST);
    claimsRows = hints.contains(Hint.UPDLOCK);
    waitsForClaims = writing || claimsRows;
    boolean locking =
        waitsForClaims
            || hints.contains(Hint.READCOMMITTEDLOCK)
            || hints.contains(Hint.TABLOCKX)
            || skipsLockedRows;
    // A hint changes how this table is read, but the transaction's snapshot starts all the same.
    long transactionSnapshot =
        shared && transaction.client().isolation() == Isolation.SNAPSHOT
            ? transaction.snapshot(database)
            : 0;
    if (isolation == Isolation.SNAPSHOT) {
      view = View.VERSIONED;
    } else if (locking) {
      view = View.COMMITTED;
    } else if (isolation == Isolation.READ_UNCOMMITTED) {
      view = View.DIRTY;
    } else {
      boolean versioned = isolation == Isolation.READ_COMMITTED && database.readCommittedSnapshot();
      view = versioned ? View.VERSIONED : View.COMMITTED;
    }
    contents = lockTable(hints);
    if (isolation == Isolation.SNAPSHOT) {
      snapshot = transactionSnapshot;
      Transaction author = contents.author();
      if (author != null && author != transaction && !author.committedBy(snapshot)) {
        throw transaction.doom(SnapshotErrors.definitionChanged(database));
      }
    } else {
      snapshot = view == View.VERSIONED ? transaction.statementSnapshot() : 0;
    }
    if (shared) {
      transaction.accessData();
    }
  }

  public Table table() {
    return table;
  }

  /** The shape of the rows that this reader gives. */
  public TableDefinition definition() {
    return contents.definition();
  }

  /** Null without change tracking. */
  public @Nullable ChangeHistory changeHistory() {
    return contents.changeHistory();
  }

  public KeyOrder keyOrder(Index index) {
    return contents.tree(index).keys;
  }

  /** Reads every row, in the order of the clustered index or the heap. */
  public Scan scan() {
    return scan(null, KeyRange.ALL, false);
  }

  /** Reads a range of an index; a null index is the clustered one or the heap. */
  public Scan scan(@Nullable Index index, KeyRange range, boolean backwards) {
    if (holdsReadLocks() && ++rangeLockCount <= MAX_RANGE_LOCKS) {
      KeyRange locked = rangeLockCount == MAX_RANGE_LOCKS ? KeyRange.ALL : range;
      transaction.lockRange(contents, locked, isolation == Isolation.SERIALIZABLE);
    }
    return new Scan(this, contents.tree(index), range, backwards);
  }

  /**
   * Notes a lookup from a nonclustered index. A locking read keeps their locks, so they escalate.
   */
  public void lookedUp() {
    if (++lookupCount >= LOOKUPS_TO_ESCALATE
        && lookupCount % LOOKUPS_TO_TRY_AGAIN == 0
        && view == View.COMMITTED
        && !waitsForClaims) {
      transaction.escalate(table);
    }
  }

  boolean claimsRows() {
    return claimsRows;
  }

  /** Takes the update lock, or returns false if another transaction has since ended the version. */
  boolean claim(Row row) {
    while (true) {
      synchronized (contents) {
        if (row.holderOtherThan(transaction) == null) {
          Transaction deleter = row.deleter;
          if (deleter == null || deleter == transaction) {
            row.claimant = transaction;
            return true;
          }
          if (isolation == Isolation.SNAPSHOT) {
            throw transaction.doom(SnapshotErrors.updateConflict(table));
          }
          return false;
        }
      }
      awaitRow(row, true);
    }
  }

  void awaitRow(Row row, boolean claimsToo) {
    await(
        () -> {
          Transaction other =
              claimsToo ? row.holderOtherThan(transaction) : row.writerOtherThan(transaction);
          return other == null ? List.of() : List.of(other);
        });
  }

  void await(Supplier<List<Transaction>> blockers) {
    transaction.client().storage().locks().await(transaction, timeoutMillis, blockers);
  }

  private boolean holdsReadLocks() {
    return isolation == Isolation.REPEATABLE_READ || isolation == Isolation.SERIALIZABLE;
  }

  private Contents lockTable(Set<Hint> hints) {
    boolean wholeTable = hints.contains(Hint.TABLOCK);
    LockMode mode;
    if (hints.contains(Hint.TABLOCKX) || (wholeTable && waitsForClaims)) {
      mode = LockMode.EXCLUSIVE;
    } else if (waitsForClaims) {
      mode = LockMode.INTENT_EXCLUSIVE;
    } else if (view != View.COMMITTED) {
      mode = LockMode.SCHEMA_STABILITY;
    } else {
      mode = wholeTable ? LockMode.SHARED : LockMode.INTENT_SHARED;
    }
    boolean hold = mode == LockMode.EXCLUSIVE || waitsForClaims || holdsReadLocks();
    return transaction.acquire(table, mode, hold, timeoutMillis);
  }

  private static Isolation isolation(Client client, Set<Hint> hints) {
    if (hints.contains(Hint.NOLOCK)) {
      return Isolation.READ_UNCOMMITTED;
    } else if (hints.contains(Hint.HOLDLOCK)) {
      return Isolation.SERIALIZABLE;
    } else if (hints.contains(Hint.REPEATABLEREAD)) {
      return Isolation.REPEATABLE_READ;
    } else if (hints.contains(Hint.READCOMMITTED) || hints.contains(Hint.READCOMMITTEDLOCK)) {
      return Isolation.READ_COMMITTED;
    }
    return client.isolation();
  }
}
