package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Check;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.ForeignKey;
import io.tailrace.simulator.storage.LockMode;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries the rows of a table over to a new definition. */
final class Alteration {
  private static final String STATEMENT = "ALTER TABLE";

  /** Gives a column's new value from the old row. */
  @FunctionalInterface
  private interface Filler {
    @Nullable Object fill(@Nullable Object[] oldRow);
  }

  private Alteration() {}

  static void run(Context context, Table table, TableDefinition definition, boolean checkRows) {
    Transaction transaction = context.transaction(table);
    transaction.lock(table, LockMode.SCHEMA_MODIFICATION);
    TableDefinition old = table.definition();
    Shape shape = new Shape(context, table, definition);
    List<Filler> fillers =
        definition.columns().stream().map(column -> filler(table, shape, old, column)).toList();
    ForeignKeys foreignKeys = new ForeignKeys(context, table, definition, STATEMENT);
    boolean sameColumns = definition.columns().equals(old.columns());
    Predicate<Check> isNew = check -> checkRows && !old.checks().contains(check);
    table.rebuild(
        transaction,
        definition,
        oldRow -> {
          @Nullable Object[] row = oldRow;
          if (!sameColumns) {
            row = new Object[fillers.size()];
            for (int position = 0; position < row.length; position++) {
              row[position] = fillers.get(position).fill(oldRow);
            }
            shape.compute(row);
            shape.requireNotNull(row, "UPDATE");
          }
          shape.requireChecks(row, STATEMENT, isNew);
          foreignKeys.changed(null, row);
          return row;
        },
        shape::filter);
    for (ForeignKey key : definition.foreignKeys()) {
      if (checkRows && !old.foreignKeys().contains(key)) {
        foreignKeys.requireParents(key);
      }
    }
  }

  private static Filler filler(Table table, Shape shape, TableDefinition old, Column column) {
    int position = old.position(column.id());
    if (column.computed() != null) {
      return row -> null;
    } else if (position >= 0) {
      SqlType from = old.columns().get(position).type();
      Converter converter =
          from.equals(column.type()) ? Converter.IDENTITY : shape.converter(from, column);
      return row -> converter.convert(row[position]);
    } else if (column.identity() != null) {
      return row -> shape.nextIdentity(column);
    } else if (column.type().kind() == TypeKind.ROWVERSION) {
      return row -> shape.stamp(column);
    } else if (column.nullable()) {
      // Only WITH VALUES would give old rows the default of a column that allows NULL.
      return row -> null;
    } else if (column.defaultValue() != null) {
      Bound value = shape.defaultValue(column);
      return row -> value.evaluate();
    }
    return row -> {
      throw new SqlError(
          4901,
          "ALTER TABLE only allows columns to be added that can contain nulls, or have a DEFAULT"
              + " definition specified, or the column being added is an identity or timestamp"
              + " column. Column '%s' cannot be added to non-empty table '%s'."
                  .formatted(column.name(), table.name()));
    };
  }
}
