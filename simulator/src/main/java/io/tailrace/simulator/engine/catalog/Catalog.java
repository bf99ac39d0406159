package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.engine.security.Account;
import io.tailrace.simulator.engine.security.Principals;
import io.tailrace.simulator.engine.security.Rights;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.syntax.TypeName;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database with what storage does not keep: principals, alias types and options. */
public final class Catalog {
  private static final int LAST_SYSTEM_DATABASE_ID = 4;

  private final Database database;
  private final Instant createdAt;
  private final List<SchemaModule> modules = new CopyOnWriteArrayList<>();
  private final Map<Integer, Integer> textInRowByTable = new ConcurrentHashMap<>();
  private final List<AliasType> aliasTypes = new CopyOnWriteArrayList<>();
  private final Map<String, String> options = new ConcurrentHashMap<>();
  private volatile Recovery recovery;
  private volatile Principals principals;
  private volatile boolean cdcEnabled;
  private volatile @Nullable TrackingSettings tracking;

  Catalog(Database database, Instant createdAt, Recovery recovery) {
    this.database = database;
    this.createdAt = createdAt;
    this.recovery = recovery;
    this.principals = Principals.initial(database.collation());
  }

  /** The same catalog around a copy of its database. */
  Catalog copy(Database copied, Recovery newRecovery) {
    Catalog copy = new Catalog(copied, createdAt, newRecovery);
    copy.aliasTypes.addAll(aliasTypes);
    copy.modules.addAll(modules);
    copy.textInRowByTable.putAll(textInRowByTable);
    copy.options.putAll(options);
    copy.principals = principals;
    copy.cdcEnabled = cdcEnabled;
    copy.tracking = tracking;
    return copy;
  }

  public Database database() {
    return database;
  }

  public String name() {
    return database.name();
  }

  public Collation collation() {
    return database.collation();
  }

  public Instant createdAt() {
    return createdAt;
  }

  public Recovery recovery() {
    return recovery;
  }

  public void setRecovery(Recovery changed) {
    recovery = changed;
  }

  /** The table's option {@code text in row}, in bytes. */
  public Optional<Integer> textInRow(Table table) {
    return Optional.ofNullable(textInRowByTable.get(table.objectId()));
  }

  public void setTextInRow(Table table, int bytes) {
    textInRowByTable.put(table.objectId(), bytes);
  }

  public <T extends SchemaModule> List<T> modules(Class<T> kind) {
    return modules.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /** Null stands for none. */
  public void replaceModule(
      Transaction transaction, @Nullable SchemaModule old, @Nullable SchemaModule fresh) {
    swap(old, fresh);
    transaction.onRollback(() -> swap(fresh, old));
  }

  private void swap(@Nullable SchemaModule old, @Nullable SchemaModule fresh) {
    if (fresh != null) {
      modules.add(fresh);
    }
    modules.remove(old);
  }

  public boolean isSystem() {
    return database.id() <= LAST_SYSTEM_DATABASE_ID;
  }

  /** A setting of ALTER DATABASE, in upper case. */
  public String option(String name, String initial) {
    return options.getOrDefault(name, initial);
  }

  public void setOption(String name, String value) {
    options.put(name, value);
  }

  public boolean isOffline() {
    return option("STATE", "ONLINE").equals("OFFLINE");
  }

  /** There are no replicas, so a read-only member of an availability group stands for one. */
  public boolean isSecondary() {
    return recovery.group() != null && database.readOnly();
  }

  /** Whether the login can open the database, if no other session is in the way. */
  public boolean admits(Account account) {
    boolean restricted = option("USER_ACCESS", "MULTI_USER").equals("RESTRICTED_USER");
    return !isOffline()
        && rights(account).filter(rights -> !restricted || rights.isOwner()).isPresent();
  }

  /** Empty without change tracking. */
  public Optional<TrackingSettings> tracking() {
    return Optional.ofNullable(tracking);
  }

  public void setTracking(@Nullable TrackingSettings settings) {
    tracking = settings;
  }

  public boolean cdcEnabled() {
    return cdcEnabled;
  }

  public void setCdcEnabled(Transaction transaction, boolean enabled) {
    cdcEnabled = enabled;
    transaction.onRollback(() -> cdcEnabled = !enabled);
  }

  public Principals principals() {
    return principals;
  }

  public synchronized void changePrincipals(Transaction transaction, Consumer<Principals> change) {
    Principals before = principals;
    Principals changed = before.copy();
    change.accept(changed);
    principals = changed;
    transaction.onRollback(() -> principals = before);
  }

  /** Empty if the login cannot enter this database. */
  public Optional<Rights> rights(Account account) {
    return Rights.of(account, principals, isSystem());
  }

  /** Sysname and the types of CREATE TYPE. */
  public List<AliasType> aliasTypes() {
    return Stream.concat(Stream.of(AliasType.SYSNAME), aliasTypes.stream()).toList();
  }

  public Optional<AliasType> aliasType(@Nullable String schema, String name) {
    return aliasTypes().stream()
        .filter(type -> collation().equal(type.name(), name))
        .filter(
            type ->
                schema == null
                    ? type.schema().id() == 1 || type.equals(AliasType.SYSNAME)
                    : collation().equal(type.schema().name(), schema))
        .findFirst();
  }

  public int userTypeId(Column column) {
    if (column.aliasType() == null) {
      return column.type().kind().userTypeId();
    }
    return aliasTypes().stream()
        .filter(type -> type.qualifiedName().equals(column.aliasType()))
        .map(AliasType::id)
        .findFirst()
        .orElse(column.type().kind().userTypeId());
  }

  public void addAliasType(Transaction transaction, AliasType type) {
    aliasTypes.add(type);
    transaction.onRollback(() -> aliasTypes.remove(type));
  }

  public void dropAliasType(Transaction transaction, AliasType type) {
    aliasTypes.remove(type);
    transaction.onRollback(() -> aliasTypes.add(type));
  }

  /** The type of a variable or a column. Text takes the collation of this database. */
  public SqlType type(TypeName name) {
    return aliasType(name.schema(), name.name())
        .map(AliasType::base)
        .or(() -> SqlType.named(name.name(), name.arguments(), 1))
        .orElseThrow(
            () ->
                new SqlError(
                    2715,
                    16,
                    6,
                    "Column, parameter, or variable #1: Cannot find data type "
                        + name.name()
                        + "."))
        .withCollation(collation());
  }
}
