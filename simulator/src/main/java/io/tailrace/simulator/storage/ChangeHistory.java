package io.tailrace.simulator.storage;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.value.SqlType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The committed changes of a table with change tracking. Each is kept as the row of CHANGETABLE
 * that it would give alone. Its monitor is the latch.
 */
public final class ChangeHistory {
  static final int VERSION = 0;
  static final int CREATION_VERSION = 1;
  static final int OPERATION = 2;
  static final String INSERT = "I";
  static final String UPDATE = "U";
  static final String DELETE = "D";

  private static final int FIRST_KEY = 5;

  /** Sorting a change costs about as much as passing over this many. */
  private static final int SORTING_COST = 16;

  private final ChangeVersions versions;
  private final TableDefinition shape;
  private final long beginVersion;
  private final Mark removed = new Mark();
  private final List<Row> byVersion = new ArrayList<>();
  private RowTree byKey;
  private long lastId;

  /** An empty history that begins now. */
  ChangeHistory(Database database, TableDefinition table) {
    this(
        database.changeVersions(),
        shape(database, table),
        database.changeVersions().head(ChangeVersions.LATEST));
  }

  private ChangeHistory(ChangeVersions versions, TableDefinition shape, long beginVersion) {
    this.versions = versions;
    this.shape = shape;
    this.beginVersion = beginVersion;
    byKey = tree(List.of());
  }

  /** The columns of CHANGETABLE, with the table's primary key as the one index. */
  static TableDefinition shape(Database database, TableDefinition table) {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.of(1, "SYS_CHANGE_VERSION", SqlType.BIGINT, true),
                Column.of(2, "SYS_CHANGE_CREATION_VERSION", SqlType.BIGINT, true),
                Column.of(
                    3,
                    "SYS_CHANGE_OPERATION",
                    SqlType.nchar(1).withCollation(database.collation()),
                    true),
                Column.of(4, "SYS_CHANGE_COLUMNS", SqlType.varbinary(4100), true),
                Column.of(5, "SYS_CHANGE_CONTEXT", SqlType.varbinary(128), true)));
    List<Index.Key> keys = new ArrayList<>();
    for (Index.Key key : requireNonNull(table.primaryKey()).keys()) {
      Column column = table.column(key.columnId());
      columns.add(Column.of(columns.size() + 1, column.name(), column.type(), false));
      keys.add(new Index.Key(columns.size(), key.descending()));
    }
    return TableDefinition.of(
        columns,
        List.of(new Index(1, 0, "key", Index.Kind.UNIQUE_INDEX, keys, List.of(), null, null)));
  }

  /** The head when tracking began, or when the table was last truncated. */
  public long beginVersion() {
    return beginVersion;
  }

  public long minValidVersion(long snapshot) {
    return Math.max(beginVersion, Objects.requireNonNullElse(versions.expired(snapshot), 0L));
  }

  /** The version up to which cleanup has removed changes. Null before any cleanup. */
  public @Nullable Long cleanupVersion(long snapshot) {
    return removed.at(snapshot);
  }

  /** The second step of cleanup. Returns the number of changes that it removes. */
  public synchronized long removeExpired(Transaction transaction) {
    Long expired = versions.expired(ChangeVersions.LATEST);
    if (expired == null || removed.hasReached(expired)) {
      return 0;
    }
    removed.raise(transaction, expired, () -> forgetThrough(expired));
    return (long) countThrough(expired)
        - countThrough(Objects.requireNonNullElse(cleanupVersion(ChangeVersions.LATEST), 0L));
  }

  /** Notes a change to a row, which joins the history if the transaction commits. */
  void note(
      Transaction transaction,
      String operation,
      TableDefinition table,
      Index primaryKey,
      @Nullable Object[] row) {
    @Nullable Object[] change = new Object[shape.columns().size()];
    change[OPERATION] = operation;
    int position = FIRST_KEY;
    for (Index.Key key : primaryKey.keys()) {
      change[position++] = row[table.position(key.columnId())];
    }
    transaction.record(
        new Undo() {
          @Override
          public void rollBack() {}

          @Override
          public void commit(long number, Instant time) {
            change[VERSION] = versions.versionOf(number, time);
            change[CREATION_VERSION] = operation.equals(INSERT) ? change[VERSION] : null;
            add(change);
          }
        });
  }

  /** A tree by key that has at least the changes above one version and up to another. */
  synchronized RowTree covering(long since, long head) {
    int end = countThrough(head);
    List<Row> wanted = byVersion.subList(Math.min(countThrough(since), end), end);
    return (long) wanted.size() * SORTING_COST < byVersion.size() ? tree(wanted) : byKey;
  }

  /** For a copy of the database, whose own head says which changes it has. */
  synchronized ChangeHistory copy(Database owner) {
    ChangeHistory copy = new ChangeHistory(owner.changeVersions(), shape, beginVersion);
    long head = owner.changeVersions().head(ChangeVersions.LATEST);
    byVersion.subList(0, countThrough(head)).forEach(change -> copy.add(change.values));
    // A cleanup may have run since the copy of the database took its min valid version.
    copy.removed.copyFrom(removed, copy.minValidVersion(ChangeVersions.LATEST));
    return copy;
  }

  static long version(Row change) {
    return (long) requireNonNull(change.values[VERSION]);
  }

  private synchronized void add(@Nullable Object[] change) {
    Row row = new Row(change, ++lastId, null);
    byVersion.add(row);
    byKey.add(row);
  }

  /** Readers under way finish on the old tree. */
  private synchronized void forgetThrough(long version) {
    byVersion.subList(0, countThrough(version)).clear();
    byKey = tree(byVersion);
  }

  private int countThrough(long version) {
    int low = 0;
    int high = byVersion.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (version(byVersion.get(middle)) <= version) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private RowTree tree(List<Row> changes) {
    return new RowTree(shape, shape.clusteredIndex(), changes);
  }
}
