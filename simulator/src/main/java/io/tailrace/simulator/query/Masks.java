package io.tailrace.simulator.query;

import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import org.jspecify.annotations.Nullable;

/** Dynamic data masking. It changes what a query returns, and not what its conditions see. */
final class Masks {
  private Masks() {}

  /** Whether a value is made from a column that the session may not see. */
  static boolean applyTo(Bound value) {
    return value.operator() instanceof Bound.Field field
        ? field.slot().masked.get(field.position())
        : value.operands().stream().anyMatch(Masks::applyTo);
  }

  /** Marks the columns of a derived table whose values are masked. */
  static Source passOn(Query query, Source derived) {
    for (int position = 0; position < query.values().size(); position++) {
      derived.slot.masked.set(position, applyTo(query.values().get(position)));
    }
    return derived;
  }

  static Query mask(Query query) {
    return new Query(
        query.plan(), query.names(), query.values().stream().map(Masks::mask).toList());
  }

  private static Bound mask(Bound value) {
    if (!applyTo(value)) {
      return value;
    }
    Object placeholder = placeholder(value.type());
    return value.converted(value.type(), real -> real == null ? null : placeholder);
  }

  private static @Nullable Object placeholder(SqlType type) {
    TypeKind kind = type.kind();
    if (kind.isBinary() || kind == TypeKind.UNIQUEIDENTIFIER) {
      return Conversions.explicit(SqlType.varbinary(1), type).convert(new byte[1]);
    }
    if (!kind.isText() && !kind.isTemporal() && !kind.isNumber()) {
      throw SqlError.notImplemented("masks on " + kind.sqlName());
    }
    String text = kind.isText() ? "xxxx" : kind.isTemporal() ? "1900-01-01" : "0";
    return Conversions.explicit(SqlType.varchar(10), type).convert(text);
  }
}
