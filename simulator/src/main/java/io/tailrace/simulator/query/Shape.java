package io.tailrace.simulator.query;

import static java.util.Objects.requireNonNull;

import io.tailrace.simulator.storage.Check;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rules that a row of one table definition must meet, and the values that the table makes. */
final class Shape {
  private static final LocalDateTime END_OF_TIME =
      LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_900);

  private final Context context;
  private final Table table;
  private final TableDefinition definition;
  private final Source row;
  private final Scope scope;
  private final Map<Integer, Bound> generated = new LinkedHashMap<>();
  private final Map<Integer, Predicate<@Nullable Object[]>> filters = new HashMap<>();
  private final List<Bound> checks = new ArrayList<>();

  Shape(Context context, Table table, TableDefinition definition) {
    this.context = context;
    this.table = table;
    this.definition = definition;
    row = Source.ofColumns(Name.of(table.name()), definition.columns());
    scope = context.scope().seeing(List.of(row));
    for (int position = 0; position < definition.columns().size(); position++) {
      Column column = definition.columns().get(position);
      if (column.computed() != null) {
        generated.put(position, assignable(scope.bind(column.computed()), column));
      }
    }
    definition.checks().forEach(check -> checks.add(scope.bind(check.condition())));
  }

  /** Whether the table gives the column a new value at every write. */
  static boolean isStamped(Column column) {
    return column.type().kind() == TypeKind.ROWVERSION
        || column.is(Column.Trait.ROW_START)
        || column.is(Column.Trait.ROW_END);
  }

  /** Converts a value for a column. Unlike a cast, it refuses to cut text short. */
  Bound assignable(Bound value, Column column) {
    return value.converted(column.type(), converter(value.type(), column));
  }

  Converter converter(SqlType from, Column column) {
    return Conversions.forColumn(from, column.type(), cut -> truncation(column, cut));
  }

  /** What the column gets when it is given nothing, or DEFAULT. */
  Bound defaultValue(Column column) {
    Column.Default constraint = column.defaultValue();
    return constraint == null
        ? Expressions.NULL
        : assignable(context.scope().bind(constraint.expression()), column);
  }

  Object nextIdentity(Column column) {
    try {
      long next = table.nextIdentity(requireNonNull(column.identity()));
      return column.type().kind().isInteger()
          ? Numbers.integer(next, column.type())
          : requireNonNull(Conversions.implicit(SqlType.BIGINT, column.type()).convert(next));
    } catch (ArithmeticException | SqlError overflow) {
      throw new SqlError(
          8115,
          "Arithmetic overflow error converting IDENTITY to data type %s."
              .formatted(column.type().kind().sqlName()));
    }
  }

  Object stamp(Column column) {
    if (column.type().kind() == TypeKind.ROWVERSION) {
      return ByteBuffer.allocate(Long.BYTES)
          .putLong(table.database().nextRowVersion(context.transaction(table)))
          .array();
    }
    LocalDateTime time =
        column.is(Column.Trait.ROW_END)
            ? END_OF_TIME
            : LocalDateTime.ofInstant(context.transaction(table).beginTime(), ZoneOffset.UTC);
    int unit = BigInteger.TEN.pow(9 - column.type().scale()).intValue();
    return time.withNano(time.get(ChronoField.NANO_OF_SECOND) / unit * unit);
  }

  void compute(@Nullable Object[] values) {
    if (!generated.isEmpty()) {
      row.slot.values = values;
      generated.forEach((position, value) -> values[position] = value.evaluate());
    }
  }

  void requireNotNull(@Nullable Object[] values, String statement) {
    for (int position = 0; position < values.length; position++) {
      if (values[position] == null && !definition.columns().get(position).nullable()) {
        throw new SqlError(
            515,
            16,
            2,
            "Cannot insert the value NULL into column '"
                + definition.columns().get(position).name()
                + "', table '"
                + fullName()
                + "'; column does not allow nulls. "
                + statement
                + " fails.");
      }
    }
  }

  /** Only a false check fails; an unknown one passes. */
  void requireChecks(@Nullable Object[] values, String statement, Predicate<Check> wanted) {
    row.slot.values = values;
    for (int number = 0; number < checks.size(); number++) {
      Check check = definition.checks().get(number);
      if (wanted.test(check) && Boolean.FALSE.equals(checks.get(number).evaluate())) {
        throw conflict(statement, "CHECK", check.name(), table);
      }
    }
  }

  /** The rows that an index covers. */
  Predicate<@Nullable Object[]> filter(Index index) {
    Expression filter = index.filter();
    if (filter == null) {
      return values -> true;
    }
    return filters.computeIfAbsent(
        index.id(),
        unused -> {
          Bound condition = scope.bind(filter);
          return values -> {
            row.slot.values = values;
            return condition.isTrue();
          };
        });
  }

  static SqlError conflict(String statement, String kind, String constraint, Table where) {
    return new SqlError(
        547,
        16,
        0,
        "The %s statement conflicted with the %s constraint \"%s\"."
                .formatted(statement, kind, constraint)
            + " The conflict occurred in database \"%s\", table \"%s\"."
                .formatted(where.database().name(), where.qualifiedName()));
  }

  private SqlError truncation(Column column, String cut) {
    if (context.surroundings().serverVersion() < 2019 || !column.type().kind().isText()) {
      return new SqlError(8152, 16, 14, "String or binary data would be truncated.");
    }
    return new SqlError(
        2628,
        "String or binary data would be truncated in table '%s', column '%s'. Truncated value: '%s'."
            .formatted(fullName(), column.name(), cut));
  }

  private String fullName() {
    return table.database().name() + "." + table.qualifiedName();
  }
}
