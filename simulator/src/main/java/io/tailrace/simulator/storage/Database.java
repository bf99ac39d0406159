package io.tailrace.simulator.storage;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The schemas, tables and log of one database. Names compare by its collation. */
public final class Database {
  private record Name(String schema, String table) {}

  private static final int FIRST_USER_SCHEMA_ID = 5;

  private final int id;
  private final String name;
  private final Collation collation;
  private final Map<String, Schema> schemas;
  private final Map<Name, Table> tablesByName;
  private final Map<Integer, Table> tablesById = new ConcurrentSkipListMap<>();
  private final TransactionLog log = new TransactionLog();
  private final AtomicInteger lastObjectId = new AtomicInteger(245_575_913);
  private final ChangeVersions changeVersions = new ChangeVersions();
  private final AtomicLong lastRowVersion = new AtomicLong(2000);

  /** Transactions that have ended stay until another takes its first row version. */
  private final Map<Transaction, Long> firstRowVersions = new HashMap<>();

  private volatile boolean snapshotAllowed;
  private volatile boolean readCommittedSnapshot;
  private volatile boolean readOnly;

  Database(int id, String name, Collation collation) {
    this.id = id;
    this.name = name;
    this.collation = collation;
    Comparator<String> order = collation::compare;
    schemas = new ConcurrentSkipListMap<>(order);
    tablesByName =
        new ConcurrentSkipListMap<>(
            Comparator.comparing(Name::table, order).thenComparing(Name::schema, order));
    schemas.put("dbo", new Schema(1, "dbo"));
    schemas.put("guest", new Schema(2, "guest"));
    schemas.put("INFORMATION_SCHEMA", new Schema(3, "INFORMATION_SCHEMA"));
    schemas.put("sys", new Schema(4, "sys"));
  }

  public int id() {
    return id;
  }

  public String name() {
    return name;
  }

  public Collation collation() {
    return collation;
  }

  public TransactionLog log() {
    return log;
  }

  public boolean snapshotAllowed() {
    return snapshotAllowed;
  }

  public void setSnapshotAllowed(boolean on) {
    snapshotAllowed = on;
  }

  public boolean readCommittedSnapshot() {
    return readCommittedSnapshot;
  }

  public void setReadCommittedSnapshot(boolean on) {
    readCommittedSnapshot = on;
  }

  public boolean readOnly() {
    return readOnly;
  }

  public void setReadOnly(boolean on) {
    readOnly = on;
  }

  /** A new id for a table, a constraint or any other object. */
  public int nextObjectId() {
    return lastObjectId.addAndGet(57);
  }

  public ChangeVersions changeVersions() {
    return changeVersions;
  }

  public synchronized long nextRowVersion(Transaction transaction) {
    long next = lastRowVersion.incrementAndGet();
    if (firstRowVersions.putIfAbsent(transaction, next) == null) {
      firstRowVersions.keySet().removeIf(other -> !other.isOpen());
    }
    return next;
  }

  /** The lowest row version that an open transaction has taken, or else the next one. */
  public synchronized long minActiveRowVersion() {
    return firstRowVersions.entrySet().stream()
        .filter(first -> first.getKey().isOpen())
        .mapToLong(Map.Entry::getValue)
        .min()
        .orElse(lastRowVersion() + 1);
  }

  public long lastRowVersion() {
    return lastRowVersion.get();
  }

  public List<Schema> schemas() {
    return schemas.values().stream().sorted(Comparator.comparingInt(Schema::id)).toList();
  }

  public @Nullable Schema schema(String schemaName) {
    return schemas.get(schemaName);
  }

  public synchronized Schema createSchema(Transaction transaction, String schemaName) {
    int highest = schemas.values().stream().mapToInt(Schema::id).max().orElse(0);
    Schema schema = new Schema(Math.max(FIRST_USER_SCHEMA_ID, highest + 1), schemaName);
    if (schemas.putIfAbsent(schemaName, schema) != null) {
      throw nameTaken(schemaName);
    }
    transaction.onRollback(() -> schemas.remove(schemaName));
    return schema;
  }

  public void dropSchema(Transaction transaction, Schema schema) {
    for (Table table : tables()) {
      if (table.schema().equals(schema)) {
        throw new SqlError(
            3729,
            "Cannot drop schema '%s' because it is being referenced by object '%s'."
                .formatted(schema.name(), table.name()));
      }
    }
    schemas.remove(schema.name());
    transaction.onRollback(() -> schemas.put(schema.name(), schema));
  }

  /** The tables in order of their object ids. */
  public Collection<Table> tables() {
    return Collections.unmodifiableCollection(tablesById.values());
  }

  public @Nullable Table table(String schemaName, String tableName) {
    return tablesByName.get(new Name(schemaName, tableName));
  }

  public @Nullable Table table(int objectId) {
    return tablesById.get(objectId);
  }

  public Table createTable(
      Transaction transaction, Schema schema, String tableName, TableDefinition definition) {
    Table table = newTable(transaction, Table.Kind.PERMANENT, schema, tableName, definition);
    transaction.lock(table, LockMode.SCHEMA_MODIFICATION);
    list(table);
    transaction.onRollback(
        () -> {
          unlist(table);
          table.setDropped(true);
        });
    return table;
  }

  /** Makes a temporary table or a table variable. It is not listed: its session keeps it. */
  public Table createPrivateTable(
      Transaction transaction, Table.Kind kind, String tableName, TableDefinition definition) {
    return newTable(transaction, kind, new Schema(1, "dbo"), tableName, definition);
  }

  /** Drops a table. Sessions that are waiting for it fail with error 208. */
  public void dropTable(Transaction transaction, Table table) {
    transaction.lock(table, LockMode.SCHEMA_MODIFICATION);
    unlist(table);
    table.setDropped(true);
    transaction.onRollback(
        () -> {
          table.setDropped(false);
          list(table);
        });
  }

  /** Renames a table, or moves it to another schema. */
  public void renameTable(Transaction transaction, Table table, Schema schema, String tableName) {
    transaction.lock(table, LockMode.SCHEMA_MODIFICATION);
    Table other = table(schema.name(), tableName);
    if (other != null && other != table) {
      throw nameTaken(tableName);
    }
    Schema oldSchema = table.schema();
    String oldName = table.name();
    rename(table, schema, tableName);
    transaction.onRollback(() -> rename(table, oldSchema, oldName));
  }

  Database withoutTables(int newId, String newName) {
    Database copy = new Database(newId, newName, collation);
    copy.schemas.putAll(schemas);
    copy.log.copyFrom(log);
    copy.changeVersions.copyFrom(changeVersions);
    copy.lastObjectId.set(lastObjectId.get());
    copy.lastRowVersion.set(lastRowVersion.get());
    copy.snapshotAllowed = snapshotAllowed;
    copy.readCommittedSnapshot = readCommittedSnapshot;
    copy.readOnly = readOnly;
    return copy;
  }

  void copyTables(Database source, long snapshot) {
    for (Table table : source.tables()) {
      list(table.copy(this, snapshot));
    }
  }

  private Table newTable(
      Transaction transaction,
      Table.Kind kind,
      Schema schema,
      String tableName,
      TableDefinition definition) {
    return new Table(
        this,
        nextObjectId(),
        kind,
        schema,
        tableName,
        transaction.client().storage().clock().instant(),
        new Contents(definition, transaction, List.of(), null));
  }

  private void rename(Table table, Schema schema, String tableName) {
    tablesByName.remove(new Name(table.schema().name(), table.name()));
    table.setName(schema, tableName);
    list(table);
  }

  private void list(Table table) {
    if (tablesByName.putIfAbsent(new Name(table.schema().name(), table.name()), table) != null) {
      throw nameTaken(table.name());
    }
    tablesById.put(table.objectId(), table);
  }

  private void unlist(Table table) {
    tablesByName.remove(new Name(table.schema().name(), table.name()), table);
    tablesById.remove(table.objectId(), table);
  }

  private static SqlError nameTaken(String objectName) {
    return new SqlError(
        2714, 16, 6, "There is already an object named '" + objectName + "' in the database.");
  }
}
