package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.storage.ForeignKey;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Enforces the foreign keys from and to one table, once a statement has written it. */
final class ForeignKeys {
  /** Old row versions prove nothing about a constraint. */
  private static final Set<Hint> LATEST = Set.of(Hint.READCOMMITTEDLOCK);

  private record Reference(Table child, ForeignKey key) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Change(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {}

  private final Context context;
  private final Table table;
  private final TableDefinition definition;
  private final String statement;
  private final List<Change> changes = new ArrayList<>();
  private @Nullable List<Reference> references;

  ForeignKeys(Context context, Table table, TableDefinition definition, String statement) {
    this.context = context;
    this.table = table;
    this.definition = definition;
    this.statement = statement;
  }

  void changed(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
    if ((after != null && !definition.foreignKeys().isEmpty())
        || (before != null && !references().isEmpty())) {
      changes.add(new Change(before, after));
    }
  }

  void enforce() {
    if (references != null) {
      references.forEach(this::followReference);
    }
    definition.foreignKeys().forEach(this::requireParents);
  }

  /** Checks that each new or changed key of this table is in the table it refers to. */
  void requireParents(ForeignKey key) {
    Table parent = requireNonNull(table.database().table(key.referencedObjectId()));
    KeyLookup parents = lookup(parent, key.referencedColumnIds());
    for (Change change : changes) {
      if (change.after() != null && differs(change, key.columnIds())) {
        @Nullable Object[] values = KeyLookup.key(definition, key.columnIds(), change.after());
        if (!Arrays.asList(values).contains(null) && parents.find(values).isEmpty()) {
          throw Shape.conflict(statement, "FOREIGN KEY", key.name(), parent);
        }
      }
    }
  }

  private void followReference(Reference reference) {
    ForeignKey key = reference.key();
    List<Integer> keyColumns = key.referencedColumnIds();
    List<Change> lost =
        changes.stream()
            .filter(change -> change.before() != null && differs(change, keyColumns))
            .toList();
    if (lost.isEmpty()) {
      return;
    }
    KeyLookup remaining = lookup(table, keyColumns);
    KeyLookup children = lookup(reference.child(), key.columnIds());
    Map<Row, Change> followers = new LinkedHashMap<>();
    for (Change change : lost) {
      @Nullable Object[] old =
          KeyLookup.key(definition, keyColumns, requireNonNull(change.before()));
      List<Row> rows = Arrays.asList(old).contains(null) ? List.of() : children.find(old);
      if (action(key, change) != ForeignKey.Action.NO_ACTION) {
        rows.forEach(row -> followers.put(row, change));
      } else if (!rows.isEmpty() && remaining.find(old).isEmpty()) {
        throw Shape.conflict(statement, "REFERENCE", key.name(), reference.child());
      }
    }
    if (!followers.isEmpty()) {
      cascade(reference, followers);
    }
  }

  private void cascade(Reference reference, Map<Row, Change> followers) {
    ForeignKey key = reference.key();
    Target child = new Target(context, reference.child(), LATEST, statement);
    List<Row> updated = new ArrayList<>();
    List<@Nullable Object[]> newValues = new ArrayList<>();
    followers.forEach(
        (row, change) -> {
          child.claim(row);
          if (change.after() == null && key.onDelete() == ForeignKey.Action.CASCADE) {
            child.delete(row);
          } else {
            updated.add(row);
            newValues.add(repointed(child, key, row, change));
          }
        });
    child.update(updated, newValues);
    child.finish();
  }

  private @Nullable Object[] repointed(Target child, ForeignKey key, Row row, Change change) {
    TableDefinition childDefinition = child.writer.reader().definition();
    @Nullable Object[] values = row.values().clone();
    for (int number = 0; number < key.columnIds().size(); number++) {
      int columnId = key.columnIds().get(number);
      int parentPosition = definition.position(key.referencedColumnIds().get(number));
      values[childDefinition.position(columnId)] =
          switch (action(key, change)) {
            case CASCADE -> requireNonNull(change.after())[parentPosition];
            case SET_DEFAULT ->
                child.shape.defaultValue(childDefinition.column(columnId)).evaluate();
            case SET_NULL, NO_ACTION -> null;
          };
    }
    return values;
  }

  private static ForeignKey.Action action(ForeignKey key, Change change) {
    return change.after() == null ? key.onDelete() : key.onUpdate();
  }

  private boolean differs(Change change, List<Integer> columnIds) {
    return change.before() == null
        || change.after() == null
        || !comparable(columnIds, change.before()).equals(comparable(columnIds, change.after()));
  }

  private List<@Nullable Object> comparable(List<Integer> columnIds, @Nullable Object[] row) {
    return KeyLookup.comparable(definition, columnIds, KeyLookup.key(definition, columnIds, row));
  }

  private KeyLookup lookup(Table other, List<Integer> columnIds) {
    return new KeyLookup(context.transaction(other).read(other, LATEST), columnIds);
  }

  private List<Reference> references() {
    if (references == null) {
      references = new ArrayList<>();
      for (Table child : table.database().tables()) {
        for (ForeignKey key : child.definition().foreignKeys()) {
          if (key.referencedObjectId() == table.objectId()) {
            references.add(new Reference(child, key));
          }
        }
      }
    }
    return references;
  }
}
