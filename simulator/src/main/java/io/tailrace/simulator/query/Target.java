package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.TableWriter;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table that a statement changes. Rows written through it meet all the table's constraints. */
final class Target {
  final Table table;
  final TableWriter writer;
  final Shape shape;
  final List<Column> columns;

  private final Context context;
  private final String statement;
  private final ForeignKeys foreignKeys;
  private final int[] stamped;
  private final int[] capturedLarge;

  /** {@code statement} is the verb that error messages use. */
  Target(Context context, Table table, Set<Hint> hints, String statement) {
    this.context = context;
    this.table = table;
    this.statement = statement;
    if (hints.contains(Hint.NOLOCK)) {
      throw new SqlError(
          1065,
          15,
          1,
          "The NOLOCK and READUNCOMMITTED lock hints are not allowed for target tables of INSERT,"
              + " UPDATE, DELETE or MERGE statements.");
    }
    writer = context.transaction(table).write(table, hints);
    TableDefinition definition = writer.reader().definition();
    columns = definition.columns();
    shape = new Shape(context, table, definition);
    foreignKeys = new ForeignKeys(context, table, definition, statement);
    stamped = positions(Shape::isStamped);
    capturedLarge =
        positions(
            column ->
                column.type().length() == SqlType.MAX
                    && table.capturedColumnIds().contains(column.id()));
  }

  static Target of(Scope scope, From.Named name, String statement) {
    if (scope.commonTable(name.name()) != null) {
      throw SqlError.notImplemented(statement + " through a common table expression");
    }
    Context context = scope.context();
    if (!(context.surroundings().relation(name.name()) instanceof Relation.Stored stored)) {
      throw new SqlError(259, "Ad hoc updates to system catalogs are not allowed.");
    }
    if (stored.table().isView()) {
      throw SqlError.notImplemented(statement + " through a view");
    }
    return new Target(context, stored.table(), Sources.hints(name.hints()), statement);
  }

  void authorize(Surroundings.Access access, List<Column> used) {
    context.checkBeforeRunning(() -> context.surroundings().authorize(table, access, used));
  }

  /** The places of the columns that an INSERT or a SET clause names. */
  List<Integer> find(List<String> names) {
    Source source = Source.ofColumns(Name.of(table.name()), columns);
    List<Integer> positions = new ArrayList<>();
    for (String name : names) {
      int position = source.find(context, name);
      if (position < 0) {
        throw Errors.noSuchColumn(name);
      }
      if (positions.contains(position)) {
        throw new SqlError(
            264,
            "The column name '"
                + name
                + "' is specified more than once in the SET clause or column list of an INSERT.");
      }
      if (columns.get(position).computed() != null) {
        throw new SqlError(
            271,
            "The column \""
                + name
                + "\" cannot be modified because it is either a computed column or is the result"
                + " of a UNION operator.");
      }
      positions.add(position);
    }
    return positions;
  }

  /** Completes the row in place, and stores it. */
  void insert(@Nullable Object[] values) {
    complete(null, values);
    writer.insert(values);
    foreignKeys.changed(null, values);
  }

  void delete(Row row) {
    writer.delete(row);
    foreignKeys.changed(row.values(), null);
  }

  /** Completes the new rows in place, and stores them. */
  void update(List<Row> rows, List<@Nullable Object[]> newValues) {
    for (int number = 0; number < rows.size(); number++) {
      complete(rows.get(number).values(), newValues.get(number));
      foreignKeys.changed(rows.get(number).values(), newValues.get(number));
    }
    writer.update(rows, newValues);
  }

  /** Checks what need hold only at the end of the statement. */
  void finish() {
    writer.finish(shape::filter);
    foreignKeys.enforce();
  }

  /** Keeps other writers from a row that was read, or starts the statement again. */
  void claim(Row row) {
    if (!writer.claim(row)) {
      throw new RowMoved();
    }
  }

  private void complete(@Nullable Object @Nullable [] before, @Nullable Object[] values) {
    for (int position : stamped) {
      values[position] = shape.stamp(columns.get(position));
    }
    shape.compute(values);
    shape.requireNotNull(values, statement);
    shape.requireChecks(values, statement, check -> true);
    for (int position : capturedLarge) {
      Object value = values[position];
      if (value != null && (before == null || before[position] != value)) {
        requireReplicable(Values.dataLength(columns.get(position).type(), value));
      }
    }
  }

  private void requireReplicable(long bytes) {
    long limit = context.surroundings().client().storage().maxTextReplicationBytes();
    if (limit >= 0 && bytes > limit) {
      throw new SqlError(
          7139,
          "Length of LOB data (%d) to be replicated exceeds configured maximum %d."
                  .formatted(bytes, limit)
              + " Use the stored procedure sp_configure to increase the configured maximum value"
              + " for max text repl size option, which defaults to 65536.");
    }
  }

  private int[] positions(Predicate<Column> wanted) {
    return IntStream.range(0, columns.size())
        .filter(position -> wanted.test(columns.get(position)))
        .toArray();
  }
}
