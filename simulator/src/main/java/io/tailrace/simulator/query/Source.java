package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.syntax.Name;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A named row source whose columns an expression can refer to. */
final class Source {
  final Slot slot;

  /** The alias, or the table's name with as much of its qualification as is known. */
  final Name name;

  final List<ResultColumn> columns;
  private final BitSet hidden = new BitSet();
  private final BitSet used = new BitSet();
  private boolean optional;

  Source(Name name, List<ResultColumn> columns) {
    this.name = name;
    this.columns = columns;
    slot = new Slot(columns.size());
  }

  static Source ofColumns(Name name, List<Column> columns) {
    List<ResultColumn> described = new ArrayList<>(columns.size());
    for (Column column : columns) {
      described.add(new ResultColumn(column.name(), column.type().asColumn(), column.nullable()));
    }
    Source source = new Source(name, described);
    for (int position = 0; position < columns.size(); position++) {
      source.hidden.set(position, columns.get(position).is(Column.Trait.HIDDEN));
    }
    return source;
  }

  /** Marks the source as one that an outer join can leave empty. */
  void makeOptional() {
    optional = true;
  }

  /** Whether {@code *} leaves the column out. */
  boolean isHidden(int position) {
    return hidden.get(position);
  }

  /** Of the table's columns, those that were bound. */
  List<Column> used(List<Column> tableColumns) {
    return used.stream().mapToObj(tableColumns::get).toList();
  }

  /** Whether every column that was bound passes the test, by its place. */
  boolean usesOnly(IntPredicate test) {
    return used.stream().allMatch(test);
  }

  /** The place of a column, or -1. */
  int find(Context context, String column) {
    // Most names are spelled as they were declared, and that is far cheaper to test.
    for (int position = 0; position < columns.size(); position++) {
      if (columns.get(position).name().equals(column)) {
        return position;
      }
    }
    for (int position = 0; position < columns.size(); position++) {
      if (context.sameName(columns.get(position).name(), column)) {
        return position;
      }
    }
    return -1;
  }

  Bound field(int position) {
    used.set(position);
    ResultColumn column = columns.get(position);
    return Bound.field(
        slot,
        position,
        column.type(),
        optional || column.nullable(),
        name.object() + "." + column.name());
  }

  boolean answersTo(Context context, List<String> qualifier) {
    if (qualifier.isEmpty()) {
      return true;
    }
    if (qualifier.size() > 3) {
      return false;
    }
    Name wanted = Name.of(qualifier);
    return context.sameName(wanted.object(), name.object())
        && matches(context, wanted.schema(), name.schema())
        && matches(context, wanted.database(), name.database());
  }

  private static boolean matches(Context context, @Nullable String wanted, @Nullable String own) {
    return wanted == null || (own != null && context.sameName(wanted, own));
  }
}
