package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table functions that need no session. */
final class TableFunctions {
  private TableFunctions() {}

  static Relation.Computed find(Context context, Name name, List<Bound> arguments) {
    String function = name.schema() == null ? name.object().toUpperCase(Locale.ROOT) : "";
    if (function.equals("GENERATE_SERIES") && context.surroundings().serverVersion() >= 2022) {
      requireCount(name, arguments, 2, 3);
      return series(arguments);
    }
    if (function.equals("STRING_SPLIT")) {
      requireCount(name, arguments, 2, 2);
      return split(arguments.get(0).type());
    }
    return context.surroundings().tableFunction(name, Calls.describe(arguments));
  }

  private static void requireCount(Name name, List<Bound> arguments, int least, int most) {
    if (arguments.size() < least) {
      throw new SqlError(
          313,
          16,
          3,
          "An insufficient number of arguments were supplied for the procedure or function %s."
              .formatted(name));
    }
    if (arguments.size() > most) {
      throw new SqlError(
          8144, 16, 3, "Procedure or function " + name + " has too many arguments specified.");
    }
  }

  private static Relation.Computed series(List<Bound> arguments) {
    SqlType type = Expressions.commonType(arguments);
    TypeKind kind = type.kind();
    boolean exact = (kind.isInteger() && kind != TypeKind.BIT) || kind.isDecimal();
    for (Bound argument : arguments) {
      TypeKind own = argument.type().kind();
      if (!exact || (own != kind && own != TypeKind.NULL)) {
        throw new SqlError(
            5373,
            "All the input parameters should be of the same type. Supported types are tinyint,"
                + " smallint, int, bigint, decimal and numeric.");
      }
    }
    return new Relation.Computed(
        List.of(new ResultColumn("value", type, false)), bounds -> series(type, bounds));
  }

  private static Cursor series(SqlType type, @Nullable Object[] bounds) {
    if (Arrays.asList(bounds).contains(null)) {
      return () -> null;
    }
    BigDecimal start = new BigDecimal(String.valueOf(bounds[0]));
    BigDecimal stop = new BigDecimal(String.valueOf(bounds[1]));
    BigDecimal step =
        bounds.length > 2
            ? new BigDecimal(String.valueOf(bounds[2]))
            : BigDecimal.valueOf(start.compareTo(stop) <= 0 ? 1 : -1);
    if (step.signum() == 0) {
      throw new SqlError(
          4199, "Argument value 0 is invalid for argument 3 of generate_series function.");
    }
    BigDecimal[] next = {start.setScale(type.scale(), RoundingMode.HALF_UP)};
    return () -> {
      BigDecimal value = next[0];
      if (value.compareTo(stop) == step.signum()) {
        return null;
      }
      next[0] = value.add(step);
      return new Object[] {
        type.kind().isDecimal() ? value : Numbers.integer(value.longValue(), type)
      };
    };
  }

  private static Relation.Computed split(SqlType input) {
    TypeKind kind = input.kind().isUnicode() ? TypeKind.NVARCHAR : TypeKind.VARCHAR;
    SqlType type = SqlType.sized(kind, input.length()).withCollationOf(input);
    if (!input.kind().isText() && input.kind() != TypeKind.NULL) {
      throw new SqlError(
          8116,
          "Argument data type %s is invalid for argument 1 of string_split function."
              .formatted(input.kind().sqlName()));
    }
    return new Relation.Computed(
        List.of(new ResultColumn("value", type, true)),
        arguments -> {
          if (!(arguments[1] instanceof String separator) || separator.length() != 1) {
            throw new SqlError(
                214, "Procedure expects parameter 'separator' of type 'nchar(1)/nvarchar(1)'.");
          }
          List<@Nullable Object[]> rows = new ArrayList<>();
          if (arguments[0] instanceof String text) {
            for (String part : text.split(Pattern.quote(separator), -1)) {
              rows.add(new Object[] {part});
            }
          }
          return Cursor.of(rows);
        });
  }
}
