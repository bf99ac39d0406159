package io.tailrace.simulator.syntax;

import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement that defines or drops an object. */
public sealed interface Ddl extends Statement {
  /** An expression that the catalog keeps, with its text. */
  record Stored(Expression expression, String text) {}

  record Identity(long seed, long increment) {}

  /** A column has a type or is computed. {@code nullable} is null when the text does not say. */
  record ColumnDefinition(
      String name,
      @Nullable TypeName type,
      @Nullable Stored computed,
      boolean persisted,
      @Nullable String collation,
      @Nullable Boolean nullable,
      @Nullable Identity identity,
      boolean sparse,
      boolean columnSet,
      Period period,
      boolean hidden,
      boolean masked) {}

  /** The part that a column plays in PERIOD FOR SYSTEM_TIME. */
  enum Period {
    NONE,
    ROW_START,
    ROW_END
  }

  record KeyPart(String column, boolean descending) {}

  /** A constraint or an index. One that is written on a column names that column. */
  sealed interface Constraint {}

  enum IndexKind {
    PRIMARY_KEY,
    UNIQUE_CONSTRAINT,
    UNIQUE_INDEX,
    INDEX,
    COLUMNSTORE
  }

  /** {@code clustered} is null when the text does not say. */
  record IndexDefinition(
      @Nullable String name,
      IndexKind kind,
      @Nullable Boolean clustered,
      List<KeyPart> key,
      List<String> included,
      @Nullable Stored filter)
      implements Constraint {}

  record CheckDefinition(@Nullable String name, Stored condition) implements Constraint {}

  record DefaultDefinition(@Nullable String name, String column, Stored value, boolean withValues)
      implements Constraint {}

  /** The actions are NO ACTION, CASCADE, SET NULL or SET DEFAULT. */
  record ForeignKeyDefinition(
      @Nullable String name,
      List<String> columns,
      Name parent,
      List<String> parentColumns,
      String onDelete,
      String onUpdate)
      implements Constraint {}

  record TableElements(List<ColumnDefinition> columns, List<Constraint> constraints) {}

  record CreateDatabase(String name, @Nullable String collation) implements Ddl {}

  /** Settings in upper case; one without a value has the empty text. No name means CURRENT. */
  record AlterDatabase(@Nullable String name, Map<String, String> settings) implements Ddl {}

  record Retention(int period, ChronoUnit unit) {}

  /** What is null stays as it is. No name means CURRENT. */
  record SetDatabaseTracking(
      @Nullable String name,
      @Nullable Boolean on,
      @Nullable Retention retention,
      @Nullable Boolean autoCleanup)
      implements Ddl {}

  record SetTableTracking(Name table, boolean on) implements Ddl {}

  /** CREATE VIEW, ALTER VIEW, or CREATE OR ALTER VIEW. */
  record DefineView(
      Name name, List<String> columns, Select query, boolean mayCreate, boolean mayAlter)
      implements Ddl {}

  record CreateSchema(String name) implements Ddl {}

  record TransferObject(String schema, Name object) implements Ddl {}

  record CreateType(Name name, TypeName base, boolean nullable) implements Ddl {}

  record CreateTable(Name name, TableElements elements) implements Ddl {}

  record CreateIndex(Name table, IndexDefinition index) implements Ddl {}

  record DropIndex(Name table, String index, boolean ifExists) implements Ddl {}

  record AlterIndex(Name table, String index, boolean disable) implements Ddl {}

  record AddToTable(Name table, TableElements elements, boolean validate) implements Ddl {}

  record AlterColumn(Name table, ColumnDefinition column) implements Ddl {}

  record SetMask(Name table, String column, boolean masked) implements Ddl {}

  record CreateFunction(Name name, List<Declaration> parameters, Select body) implements Ddl {}

  /** A filter predicate. The arguments are made from the table's columns. */
  record Filter(Name function, List<Expression> arguments, Name table) {}

  record CreatePolicy(Name name, List<Filter> filters, boolean enabled) implements Ddl {}

  record AlterPolicy(Name name, boolean enabled) implements Ddl {}

  record CreateAvailabilityGroup(String name, String database) implements Ddl {}

  record FailOver(String group) implements Ddl {}

  record Dropped(String name, boolean column, boolean ifExists) {}

  record DropFromTable(Name table, List<Dropped> dropped) implements Ddl {}

  record SwitchTable(Name table, Name target) implements Ddl {}

  record Truncate(Name table) implements Ddl {}

  enum ObjectKind {
    DATABASE,
    SCHEMA,
    TABLE,
    VIEW,
    TYPE,
    FUNCTION,
    SECURITY_POLICY
  }

  record Drop(ObjectKind kind, List<Name> names, boolean ifExists) implements Ddl {}
}
