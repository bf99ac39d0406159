package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.TypeName;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.CultureText;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Binds CAST, CONVERT, PARSE and COLLATE. */
final class Casts {
  private static final int DEFAULT_LENGTH = 30;

  private Casts() {}

  static Bound bind(Scope scope, Expression.Cast cast) {
    Bound operand = scope.bind(cast.operand());
    SqlType type = target(scope, cast.type()).withCollationOf(operand.type());
    Object operator = List.of("CAST", type, cast.orNull());
    if (cast.style() == null) {
      Converter converter = tolerant(Conversions.explicit(operand.type(), type), cast.orNull());
      return Bound.of(
          type, operator, List.of(operand), () -> converter.convert(operand.evaluate()));
    }
    Bound style = scope.bind(cast.style()).as(SqlType.INT);
    // Refuses an impossible conversion now, even if no row comes.
    Converter unused = Conversions.explicit(operand.type(), type);
    Map<Integer, Converter> byStyle = new HashMap<>();
    return Bound.of(
        type,
        operator,
        List.of(operand, style),
        () ->
            style.evaluate() instanceof Integer number
                ? byStyle
                    .computeIfAbsent(
                        number,
                        key ->
                            tolerant(
                                Conversions.explicit(operand.type(), type, key), cast.orNull()))
                    .convert(operand.evaluate())
                : null);
  }

  static Bound parse(Scope scope, Expression.Parse parse) {
    Bound operand = scope.bind(parse.operand());
    SqlType type = target(scope, parse.type());
    Bound culture =
        (parse.culture() == null ? Expressions.NULL : scope.bind(parse.culture()))
            .as(SqlType.SYSNAME);
    // Refuses the wrong types now, even if no row comes.
    Converter unused = CultureText.parser(operand.type(), type, "");
    return Bound.of(
        type,
        List.of("PARSE", type, parse.orNull()),
        List.of(operand, culture),
        () ->
            tolerant(
                    CultureText.parser(
                        operand.type(), type, Objects.toString(culture.evaluate(), "")),
                    parse.orNull())
                .convert(operand.evaluate()));
  }

  /** A text that is not Unicode moves to the new code page, and may lose characters. */
  static Bound collate(Bound operand, Collation collation) {
    SqlType type = operand.type().collate(collation);
    return operand.converted(type, Conversions.explicit(operand.type(), type));
  }

  private static SqlType target(Scope scope, TypeName name) {
    boolean system = name.schema() == null || name.schema().equalsIgnoreCase("sys");
    return SqlType.named(name.name(), name.arguments(), DEFAULT_LENGTH)
        .filter(type -> system)
        .orElseThrow(
            () -> new SqlError(243, "Type " + name.name() + " is not a defined system type."))
        .withCollation(scope.context().collation());
  }

  private static Converter tolerant(Converter converter, boolean orNull) {
    if (!orNull) {
      return converter;
    }
    return value -> {
      try {
        return converter.convert(value);
      } catch (SqlError failure) {
        return null;
      }
    };
  }
}
