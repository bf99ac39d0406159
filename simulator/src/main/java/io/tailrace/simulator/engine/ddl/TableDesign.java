package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Check;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.ForeignKey;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's definition while a statement adds to it. */
final class TableDesign {
  static final TableDefinition EMPTY = TableDefinition.of(List.of(), List.of());

  private static final int MOST_COLUMNS = 1024;

  private final Site site;
  private final String tableName;

  /** Null for a table that is in no schema's list. */
  private final @Nullable Schema schema;

  private TableDefinition definition;

  TableDesign(Site site, @Nullable Schema schema, String tableName, TableDefinition start) {
    this.site = site;
    this.schema = schema;
    this.tableName = tableName;
    this.definition = start;
  }

  static TableDesign of(Site site, Table table) {
    Schema schema = table.kind() == Table.Kind.PERMANENT ? table.schema() : null;
    return new TableDesign(site, schema, table.name(), table.definition());
  }

  TableDefinition definition() {
    return definition;
  }

  /** Adds all but the foreign keys, which can point to the table itself and so need it to exist. */
  TableDesign add(Ddl.TableElements elements) {
    List<Ddl.IndexDefinition> indexes = only(Ddl.IndexDefinition.class, elements);
    addColumns(
        elements.columns(),
        name ->
            indexes.stream()
                .filter(index -> index.kind() == Ddl.IndexKind.PRIMARY_KEY)
                .flatMap(index -> index.key().stream())
                .anyMatch(part -> site.caller().sameName(part.column(), name)));
    boolean claimed = indexes.stream().anyMatch(index -> Objects.equals(index.clustered(), true));
    indexes.forEach(index -> addIndex(index, claimed));
    only(Ddl.DefaultDefinition.class, elements).forEach(this::addDefault);
    only(Ddl.CheckDefinition.class, elements).forEach(this::addCheck);
    return this;
  }

  static <T> List<T> only(Class<T> kind, Ddl.TableElements elements) {
    return elements.constraints().stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private void addColumns(List<Ddl.ColumnDefinition> added, Predicate<String> inPrimaryKey) {
    int firstId = definition.lastColumnId() + 1;
    // A computed column may use columns that are declared after it.
    for (boolean computed : List.of(false, true)) {
      for (int i = 0; i < added.size(); i++) {
        Ddl.ColumnDefinition column = added.get(i);
        boolean key = inPrimaryKey.test(column.name());
        if (computed && column.computed() != null) {
          addColumn(
              ColumnDesign.computed(
                  site.surroundings(), definition.columns(), firstId + i, column, key));
        } else if (!computed && column.computed() == null) {
          addColumn(ColumnDesign.stored(site.caller().catalog(), firstId + i, column, key));
        }
      }
    }
  }

  void addColumn(Column column) {
    if (definition.column(column.name(), site.caller().catalog().collation()) != null) {
      throw new SqlError(
          2705,
          "Column names in each table must be unique. Column name '%s' in table '%s' is specified more than once."
              .formatted(column.name(), tableName));
    }
    List<Column> columns = plus(definition.columns(), column);
    if (columns.stream().filter(each -> each.identity() != null).count() > 1) {
      throw new SqlError(
          2744, "Multiple identity columns specified for table '" + tableName + "'.");
    }
    if (columns.stream().filter(each -> each.type().kind() == TypeKind.ROWVERSION).count() > 1) {
      throw new SqlError(2738, "A table can only have one timestamp column.");
    }
    if (columns.size() > MOST_COLUMNS) {
      throw new SqlError(1702, "Table '" + tableName + "' exceeds the maximum of 1024 columns.");
    }
    columns.sort(Comparator.comparingInt(Column::id));
    definition = definition.withColumns(columns);
  }

  /** A primary key is clustered unless it says not, or another index is or will be. */
  void addIndex(Ddl.IndexDefinition index, boolean clusteringClaimed) {
    boolean primary = index.kind() == Ddl.IndexKind.PRIMARY_KEY;
    if (primary && definition.primaryKey() != null) {
      throw new SqlError(
          1779, "Table '" + tableName + "' already has a primary key defined on it.");
    }
    boolean clustered =
        Objects.requireNonNullElse(
            index.clustered(),
            primary && !clusteringClaimed && definition.clusteredIndex() == null);
    if (clustered && definition.clusteredIndex() != null) {
      throw new SqlError(
          1902, "Cannot create more than one clustered index on table '" + tableName + "'.");
    }
    boolean constraint = primary || index.kind() == Ddl.IndexKind.UNIQUE_CONSTRAINT;
    int objectId = constraint ? site.caller().database().nextObjectId() : 0;
    String name =
        constraint
            ? constraintName(index.name(), primary ? "PK" : "UQ", objectId)
            : Objects.requireNonNull(index.name());
    if (definition.indexes().stream()
        .anyMatch(other -> site.caller().sameName(other.name(), name))) {
      throw new SqlError(
          1913,
          "The operation failed because an index or statistics with name '%s' already exists on table '%s'."
              .formatted(name, tableName));
    }
    // A columnstore index orders nothing, so it is kept as an index without a key.
    List<Index.Key> keys =
        index.kind() == Ddl.IndexKind.COLUMNSTORE
            ? List.of()
            : index.key().stream().map(part -> key(part, primary)).toList();
    Ddl.Stored filter = index.filter();
    if (filter != null) {
      Queries.columnsUsed(site.surroundings(), definition.columns(), filter.expression());
    }
    Index added =
        new Index(
            clustered
                ? 1
                : definition.indexes().stream().mapToInt(Index::id).reduce(1, Math::max) + 1,
            objectId,
            name,
            switch (index.kind()) {
              case PRIMARY_KEY -> Index.Kind.PRIMARY_KEY;
              case UNIQUE_CONSTRAINT -> Index.Kind.UNIQUE_CONSTRAINT;
              case UNIQUE_INDEX -> Index.Kind.UNIQUE_INDEX;
              case INDEX, COLUMNSTORE -> Index.Kind.PLAIN;
            },
            keys,
            columnIds(definition, index.included()),
            filter == null ? null : filter.expression(),
            filter == null ? null : "(" + filter.text() + ")");
    definition = definition.withIndexes(plus(definition.indexes(), added));
  }

  private Index.Key key(Ddl.KeyPart part, boolean primary) {
    Column column = column(definition, part.column());
    if (column.type().length() == SqlType.MAX) {
      throw new SqlError(
          1919,
          "Column '%s' in table '%s' is of a type that is invalid for use as a key column in an index."
              .formatted(column.name(), tableName));
    }
    if (primary && column.nullable()) {
      throw new SqlError(
          8111,
          "Cannot define PRIMARY KEY constraint on nullable column in table '" + tableName + "'.");
    }
    return new Index.Key(column.id(), part.descending());
  }

  private void addDefault(Ddl.DefaultDefinition added) {
    Column column = column(definition, added.column());
    if (column.defaultValue() != null) {
      throw new SqlError(1781, "Column already has a DEFAULT bound to it.");
    }
    if (column.identity() != null) {
      throw new SqlError(1754, "Defaults cannot be created on columns with an IDENTITY attribute.");
    }
    int objectId = site.caller().database().nextObjectId();
    Ddl.Stored value = added.value();
    if (!(value.expression() instanceof Expression.Literal literal
        && literal.kind() == Expression.LiteralKind.NULL)) {
      Conversions.implicit(
          Queries.describe(site.surroundings(), List.of(), value.expression()).type(),
          column.type());
    }
    String name = constraintName(added.name(), "DF", objectId);
    definition =
        replace(
            definition,
            column.withDefault(
                new Column.Default(objectId, name, value.expression(), catalogText(value))));
  }

  /**
   * A number is in two pairs of parentheses and any other literal in one, however it was written.
   */
  private static String catalogText(Ddl.Stored value) {
    if (!(value.expression() instanceof Expression.Literal literal)) {
      return "(" + value.text() + ")";
    }
    String bare = value.text().replaceAll("^[(\\s]+|[)\\s]+$", "");
    return switch (literal.kind()) {
      case INTEGER, DECIMAL, FLOAT -> "((" + bare + "))";
      default -> "(" + bare + ")";
    };
  }

  private void addCheck(Ddl.CheckDefinition added) {
    Ddl.Stored condition = added.condition();
    Queries.columnsUsed(site.surroundings(), definition.columns(), condition.expression());
    int objectId = site.caller().database().nextObjectId();
    Check check =
        new Check(
            objectId,
            constraintName(added.name(), "CK", objectId),
            condition.expression(),
            condition.text());
    definition = definition.withChecks(plus(definition.checks(), check));
  }

  void addForeignKey(Table table, Ddl.ForeignKeyDefinition added) {
    int objectId = site.caller().database().nextObjectId();
    String name = constraintName(added.name(), "FK", objectId);
    Table parent =
        site.caller()
            .table(added.parent())
            .orElseThrow(
                () ->
                    new SqlError(
                        1767,
                        "Foreign key '%s' references invalid table '%s'."
                            .formatted(name, added.parent())));
    TableDefinition target = parent == table ? definition : parent.definition();
    List<Integer> from = columnIds(definition, added.columns());
    Index primary = target.primaryKey();
    List<Integer> to =
        added.parentColumns().isEmpty() && primary != null
            ? keyIds(primary)
            : columnIds(target, added.parentColumns());
    if (from.size() != to.size()
        || target.indexes().stream()
            .noneMatch(
                index -> index.unique() && Set.copyOf(keyIds(index)).equals(Set.copyOf(to)))) {
      throw new SqlError(
          1776,
          "There are no primary or candidate keys in the referenced table '%s' that match the referencing column list in the foreign key '%s'."
              .formatted(added.parent(), name));
    }
    for (int i = 0; i < from.size(); i++) {
      if (definition.column(from.get(i)).type().kind() != target.column(to.get(i)).type().kind()) {
        throw new SqlError(
            1778,
            "A referencing column of foreign key '"
                + name
                + "' is not of the referenced column's type.");
      }
    }
    ForeignKey key =
        new ForeignKey(
            objectId,
            name,
            from,
            parent.objectId(),
            to,
            action(added.onDelete()),
            action(added.onUpdate()));
    definition = definition.withForeignKeys(plus(definition.foreignKeys(), key));
  }

  private static ForeignKey.Action action(String words) {
    return Arrays.stream(ForeignKey.Action.values())
        .filter(action -> action.name().equals(words.replace(' ', '_')))
        .findAny()
        .orElseThrow(() -> new SqlError(102, 15, 1, "Incorrect syntax near '" + words + "'."));
  }

  private String constraintName(@Nullable String given, String prefix, int objectId) {
    if (given == null) {
      return "%s__%.8s__%08X".formatted(prefix, tableName, objectId);
    }
    Stream<TableDefinition> neighbours =
        site.caller().database().tables().stream()
            .filter(table -> table.schema().equals(schema))
            .map(Table::definition);
    if (Stream.concat(Stream.of(definition), neighbours)
        .flatMap(each -> Constraints.of(each).stream())
        .anyMatch(other -> site.caller().sameName(other.name(), given))) {
      throw Constraints.nameTaken(given);
    }
    return given;
  }

  private List<Integer> columnIds(TableDefinition table, List<String> names) {
    return names.stream().map(name -> column(table, name).id()).toList();
  }

  private Column column(TableDefinition table, String name) {
    Column column = table.column(name, site.caller().catalog().collation());
    if (column == null) {
      throw new SqlError(
          1911, "Column name '" + name + "' does not exist in the target table or view.");
    }
    return column;
  }

  static List<Integer> keyIds(Index index) {
    return index.keys().stream().map(Index.Key::columnId).toList();
  }

  static TableDefinition replace(TableDefinition definition, Column changed) {
    return definition.withColumns(
        definition.columns().stream()
            .map(column -> column.id() == changed.id() ? changed : column)
            .toList());
  }

  private static <T> List<T> plus(List<T> list, T element) {
    List<T> longer = new ArrayList<>(list);
    longer.add(element);
    return longer;
  }
}
