package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.capture.TrackedTable;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.ForeignKey;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One ALTER TABLE or index statement on one locked table. */
final class TableAlteration {
  private final Site site;
  private final Table table;
  private final TrackedTable tracked;
  private TableDefinition definition;

  TableAlteration(Site origin, Name name, int missingTableError) {
    site = origin.at(name);
    table = site.alterable(name, missingTableError);
    tracked = site.tracked(table);
    definition = table.definition();
  }

  void add(Ddl.AddToTable statement, String text) {
    announce(text, !statement.elements().columns().isEmpty());
    TableDesign design = TableDesign.of(site, table).add(statement.elements());
    TableDesign.only(Ddl.ForeignKeyDefinition.class, statement.elements())
        .forEach(key -> design.addForeignKey(table, key));
    TableDefinition complete = design.definition();
    // Old rows take a new column's default only if it is NOT NULL. So for WITH VALUES the column
    // starts as such.
    TableDefinition filling = complete;
    for (Ddl.DefaultDefinition added :
        TableDesign.only(Ddl.DefaultDefinition.class, statement.elements())) {
      Column column = Objects.requireNonNull(complete.column(added.column(), collation()));
      if (column.id() > definition.lastColumnId() && added.withValues()) {
        filling =
            TableDesign.replace(filling, column.withType(column.type(), false, column.aliasType()));
      }
    }
    Queries.alter(site.surroundings(), table, filling, statement.validate());
    if (!filling.equals(complete)) {
      Queries.alter(site.surroundings(), table, complete, false);
    }
    tracked.columnsAdded(
        complete.columns().stream()
            .filter(column -> column.id() > definition.lastColumnId())
            .toList());
  }

  void alterColumn(Ddl.ColumnDefinition wanted, String text) {
    Column old = column(wanted.name(), "ALTER");
    tracked.checkAlter(old);
    Column fresh =
        ColumnDesign.stored(site.caller().catalog(), old.id(), wanted, old.identity() != null);
    if (old.computed() != null
        || old.type().kind() == TypeKind.ROWVERSION
        || fresh.type().kind() == TypeKind.ROWVERSION) {
      throw new SqlError(
          4928, "Cannot alter column '" + old.name() + "' because it is computed or 'timestamp'.");
    }
    boolean retyped = !fresh.type().equals(old.type());
    boolean sameKind = fresh.type().kind() == old.type().kind();
    boolean lengthened =
        sameKind
            && !old.type().kind().isPadded()
            && (old.type().kind().isText() || old.type().kind().isBinary())
            && fresh.type().length() >= old.type().length()
            && fresh.type().collation().name().equals(old.type().collation().name());
    if ((retyped && !lengthened) || (old.nullable() && !fresh.nullable())) {
      requireUnused(old, !sameKind);
    }
    Index primary = definition.primaryKey();
    if (fresh.nullable() && primary != null && TableDesign.keyIds(primary).contains(old.id())) {
      throw dependent(primary.name(), old);
    }
    Column changed =
        old.withType(fresh.type(), fresh.nullable(), fresh.aliasType()).withMask(wanted.masked());
    apply(TableDesign.replace(definition, changed));
    tracked.altered(text, retyped ? changed : null);
  }

  void setMask(Ddl.SetMask statement, String text) {
    site.caller().requireOnDatabase("ALTER ANY MASK");
    apply(
        TableDesign.replace(
            definition, column(statement.column(), "ALTER").withMask(statement.masked())));
    tracked.altered(text, null);
  }

  void drop(List<Ddl.Dropped> dropped, String text) {
    announce(text, dropped.stream().anyMatch(Ddl.Dropped::column));
    for (Ddl.Dropped each : dropped) {
      if (!each.column()) {
        dropConstraint(each);
      } else if (!each.ifExists() || definition.column(each.name(), collation()) != null) {
        dropColumn(column(each.name(), "DROP"));
      }
    }
    apply(definition);
  }

  void createIndex(Ddl.IndexDefinition index) {
    TableDesign design = TableDesign.of(site, table);
    design.addIndex(index, false);
    apply(design.definition());
  }

  void dropIndex(String name, boolean ifExists) {
    Optional<Index> index = index(name);
    String qualified = table.qualifiedName() + "." + name;
    if (index.isEmpty()) {
      if (ifExists) {
        return;
      }
      throw Definitions.cannotDrop("index", qualified);
    }
    if (index.get().objectId() != 0) {
      throw new SqlError(
          3723,
          "An explicit DROP INDEX is not allowed on index '%s'. It is being used for constraint enforcement."
              .formatted(qualified));
    }
    remove(index.get());
    apply(definition);
  }

  /** An index is always in order, so a rebuild has only to find it. */
  void alterIndex(Ddl.AlterIndex statement) {
    Index index =
        index(statement.index())
            .orElseThrow(
                () -> new SqlError(2727, 11, 1, "Cannot find index '" + statement.index() + "'."));
    if (statement.disable()) {
      Tracking.checkDisable(table, index);
      throw SqlError.notImplemented("disabled indexes");
    }
  }

  /** Returns false if there is no such column. */
  boolean renameColumn(String name, String newName) {
    Column column = definition.column(name, collation());
    if (column == null) {
      return false;
    }
    tracked.checkRename(column);
    Column other = definition.column(newName, collation());
    if (other != null && other.id() != column.id()) {
      throw Renaming.inUse(newName, "COLUMN");
    }
    if (column.computed() != null || expressionUsing(column).isPresent()) {
      throw new SqlError(
          15336,
          "Object '"
              + name
              + "' cannot be renamed because the object participates in enforced dependencies.");
    }
    apply(TableDesign.replace(definition, column.withName(newName)));
    return true;
  }

  /** Returns false if there is no such index. */
  boolean renameIndex(String name, String newName) {
    Index old = index(name).orElse(null);
    if (old == null) {
      return false;
    }
    if (index(newName).filter(other -> other.id() != old.id()).isPresent()) {
      throw Renaming.inUse(newName, "INDEX");
    }
    tracked.checkDrop(old);
    Index renamed =
        new Index(
            old.id(),
            old.objectId(),
            newName,
            old.kind(),
            old.keys(),
            old.includedColumnIds(),
            old.filter(),
            old.filterText());
    apply(
        definition.withIndexes(
            definition.indexes().stream()
                .map(index -> index.id() == old.id() ? renamed : index)
                .toList()));
    return true;
  }

  private void announce(String text, boolean touchesColumns) {
    if (touchesColumns) {
      tracked.altered(text, null);
    } else {
      tracked.constraintsAltered(text);
    }
  }

  private void dropColumn(Column column) {
    if (definition.columns().size() == 1) {
      throw new SqlError(
          4923,
          "ALTER TABLE DROP COLUMN failed because '%s' is the only data column in table '%s'."
              .formatted(column.name(), table.name()));
    }
    requireUnused(column, true);
    definition =
        definition.withColumns(without(definition.columns(), each -> each.id() == column.id()));
  }

  private void dropConstraint(Ddl.Dropped dropped) {
    Optional<Constraints.Named> found =
        Constraints.of(definition).stream()
            .filter(each -> collation().equal(each.name(), dropped.name()))
            .findAny();
    if (found.isEmpty()) {
      if (dropped.ifExists()) {
        return;
      }
      throw new SqlError(3728, "'" + dropped.name() + "' is not a constraint.");
    }
    int id = found.get().objectId();
    definition.indexes().stream().filter(index -> index.objectId() == id).forEach(this::remove);
    for (Column column : definition.columns()) {
      Column.Default value = column.defaultValue();
      if (value != null && value.objectId() == id) {
        definition = TableDesign.replace(definition, column.withDefault(null));
      }
    }
    definition =
        definition
            .withChecks(without(definition.checks(), check -> check.objectId() == id))
            .withForeignKeys(without(definition.foreignKeys(), key -> key.objectId() == id));
  }

  private void remove(Index index) {
    tracked.checkDrop(index);
    Tracking.checkDrop(table, index);
    for (ForeignKey key : Constraints.referring(table)) {
      if (index.unique()
          && Set.copyOf(key.referencedColumnIds()).equals(Set.copyOf(TableDesign.keyIds(index)))) {
        throw new SqlError(
            3725,
            "The constraint '%s' is being referenced by foreign key constraint '%s'."
                .formatted(index.name(), key.name()));
      }
    }
    definition =
        definition.withIndexes(without(definition.indexes(), each -> each.id() == index.id()));
  }

  private void requireUnused(Column column, boolean defaultCounts) {
    Column.Default value = column.defaultValue();
    if (value != null && defaultCounts) {
      throw dependent(value.name(), column);
    }
    for (Index index : definition.indexes()) {
      if (TableDesign.keyIds(index).contains(column.id())
          || index.includedColumnIds().contains(column.id())) {
        throw dependent(index.name(), column);
      }
    }
    for (ForeignKey key : definition.foreignKeys()) {
      if (key.columnIds().contains(column.id())) {
        throw dependent(key.name(), column);
      }
    }
    Optional<String> user = expressionUsing(column);
    if (user.isPresent()) {
      throw dependent(user.get(), column);
    }
  }

  /** The name of a computed column, a check or a filtered index that uses the column. */
  private Optional<String> expressionUsing(Column column) {
    Map<String, @Nullable Expression> expressions = new LinkedHashMap<>();
    definition.columns().forEach(each -> expressions.put(each.name(), each.computed()));
    definition.indexes().forEach(index -> expressions.putIfAbsent(index.name(), index.filter()));
    definition.checks().forEach(check -> expressions.putIfAbsent(check.name(), check.condition()));
    for (var entry : expressions.entrySet()) {
      Expression expression = entry.getValue();
      if (expression != null
          && Queries.columnsUsed(site.surroundings(), definition.columns(), expression)
              .contains(column.id())) {
        return Optional.of(entry.getKey());
      }
    }
    return Optional.empty();
  }

  private static SqlError dependent(String object, Column column) {
    return new SqlError(
        5074, "The object '%s' is dependent on column '%s'.".formatted(object, column.name()));
  }

  private Column column(String name, String verb) {
    Column column = definition.column(name, collation());
    if (column == null) {
      throw new SqlError(
          4924,
          "ALTER TABLE %s COLUMN failed because column '%s' does not exist in table '%s'."
              .formatted(verb, name, table.name()));
    }
    return column;
  }

  private Optional<Index> index(String name) {
    return definition.indexes().stream()
        .filter(index -> collation().equal(index.name(), name))
        .findAny();
  }

  private Collation collation() {
    return table.database().collation();
  }

  private void apply(TableDefinition changed) {
    Queries.alter(site.surroundings(), table, changed, false);
  }

  private static <T> List<T> without(List<T> list, Predicate<T> dropped) {
    return list.stream().filter(dropped.negate()).toList();
  }
}
