package io.tailrace.simulator.storage;

import io.tailrace.simulator.syntax.Select;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view. A table's rows are reached through {@link Transaction#read} and {@link
 * Transaction#write}.
 */
public final class Table {
  /** Whose table it is. Changes to a variable outlive a rollback. */
  public enum Kind {
    PERMANENT,
    TEMPORARY,
    VARIABLE
  }

  private final Database database;
  private final int objectId;
  private final Kind kind;
  private final Instant createdAt;
  private volatile Schema schema;
  private volatile String name;
  private volatile Contents contents;
  private volatile Instant modifiedAt;
  private volatile boolean dropped;
  private volatile Set<Integer> capturedColumnIds = Set.of();
  private volatile @Nullable Select query;
  private @Nullable Long lastIdentity;

  Table(
      Database database,
      int objectId,
      Kind kind,
      Schema schema,
      String name,
      Instant createdAt,
      Contents contents) {
    this.database = database;
    this.objectId = objectId;
    this.kind = kind;
    this.schema = schema;
    this.name = name;
    this.createdAt = createdAt;
    this.modifiedAt = createdAt;
    this.contents = contents;
  }

  public Database database() {
    return database;
  }

  public int objectId() {
    return objectId;
  }

  public Kind kind() {
    return kind;
  }

  public Schema schema() {
    return schema;
  }

  public String name() {
    return name;
  }

  /** As error messages spell it: {@code schema.table}. */
  public String qualifiedName() {
    return schema.name() + "." + name;
  }

  public Instant createdAt() {
    return createdAt;
  }

  public Instant modifiedAt() {
    return modifiedAt;
  }

  public TableDefinition definition() {
    return contents.definition();
  }

  /** The number of rows, uncommitted changes included, as {@code sys.partitions} counts them. */
  public long rowCount() {
    return contents.rowCount();
  }

  public boolean dropped() {
    return dropped;
  }

  /** The columns that any capture instance lists. Row changes are logged only if there are some. */
  public Set<Integer> capturedColumnIds() {
    return capturedColumnIds;
  }

  /** Waits for the open transactions that wrote the table, so that none is logged in part. */
  public void setCapturedColumnIds(Transaction transaction, Set<Integer> columnIds) {
    transaction.lock(this, LockMode.SHARED);
    Set<Integer> before = capturedColumnIds;
    capturedColumnIds = Set.copyOf(columnIds);
    transaction.onRollback(() -> capturedColumnIds = before);
  }

  /** Null without change tracking. */
  public @Nullable ChangeHistory changeHistory() {
    return contents.changeHistory();
  }

  /** Starts change tracking with an empty history, or stops it. */
  public void setTracked(Transaction transaction, boolean tracked) {
    transaction.lock(this, LockMode.SCHEMA_MODIFICATION);
    replace(
        transaction,
        new Contents(
            definition(),
            transaction,
            contents.values(row -> row.deleter == null),
            tracked ? new ChangeHistory(database, definition()) : null));
  }

  /** Null unless it is a view. */
  public @Nullable Select query() {
    return query;
  }

  public boolean isView() {
    return query != null;
  }

  public void defineAsView(Transaction transaction, TableDefinition columns, Select select) {
    transaction.lock(this, LockMode.SCHEMA_MODIFICATION);
    Select before = query;
    query = select;
    transaction.onRollback(() -> query = before);
    replace(transaction, new Contents(columns, transaction, List.of(), null));
  }

  /** The last identity value given out, or null if there has been none. */
  public synchronized @Nullable Long lastIdentity() {
    return lastIdentity;
  }

  public synchronized void reseed(@Nullable Long last) {
    lastIdentity = last;
  }

  /** Takes the next identity value. A rollback does not give it back. */
  public synchronized long nextIdentity(Column.Identity identity) {
    long next =
        lastIdentity == null ? identity.seed() : Math.addExact(lastIdentity, identity.increment());
    lastIdentity = next;
    return next;
  }

  /** Moves the numbering past a value that was inserted by hand. */
  public synchronized void passIdentity(Column.Identity identity, long value) {
    long last = lastIdentity == null ? identity.seed() - identity.increment() : lastIdentity;
    if (identity.increment() > 0 ? value > last : value < last) {
      lastIdentity = value;
    }
  }

  /**
   * Removes all rows without logging them, and starts the identity and the change history again.
   */
  public void truncate(Transaction transaction) {
    transaction.lock(this, LockMode.SCHEMA_MODIFICATION);
    ChangeHistory history =
        changeHistory() == null ? null : new ChangeHistory(database, definition());
    replace(transaction, new Contents(definition(), transaction, List.of(), history));
    Long before = lastIdentity();
    reseed(null);
    transaction.onRollback(() -> reseed(before));
  }

  /**
   * Gives the table a new shape, without logging rows. Readers under way finish on the old one.
   *
   * @param rewrite makes a row of the new shape from one of the old, which it must not change
   * @param filters gives the rows that a filtered index covers
   */
  public void rebuild(
      Transaction transaction,
      TableDefinition definition,
      UnaryOperator<@Nullable Object[]> rewrite,
      Function<Index, Predicate<@Nullable Object[]>> filters) {
    transaction.lock(this, LockMode.SCHEMA_MODIFICATION);
    List<@Nullable Object[]> rows = contents.values(row -> row.deleter == null);
    rows.replaceAll(rewrite);
    Contents rebuilt = new Contents(definition, transaction, rows, changeHistory());
    Uniqueness.checkAll(this, rebuilt, filters);
    replace(transaction, rebuilt);
  }

  Contents contents() {
    return contents;
  }

  void setName(Schema newSchema, String newName) {
    schema = newSchema;
    name = newName;
  }

  void setDropped(boolean isDropped) {
    dropped = isDropped;
  }

  Table copy(Database owner, long snapshot) {
    Contents source = contents;
    List<@Nullable Object[]> rows = source.values(row -> row.visibleAt(snapshot, null));
    ChangeHistory history = source.changeHistory();
    Contents copied =
        new Contents(source.definition(), null, rows, history == null ? null : history.copy(owner));
    Table copy = new Table(owner, objectId, kind, schema, name, createdAt, copied);
    copy.modifiedAt = modifiedAt;
    copy.query = query;
    copy.capturedColumnIds = capturedColumnIds;
    copy.reseed(lastIdentity());
    return copy;
  }

  private void replace(Transaction transaction, Contents replacement) {
    Contents before = contents;
    Instant modifiedBefore = modifiedAt;
    contents = replacement;
    modifiedAt = transaction.client().storage().clock().instant();
    transaction.onRollback(
        () -> {
          contents = before;
          modifiedAt = modifiedBefore;
        });
  }
}
