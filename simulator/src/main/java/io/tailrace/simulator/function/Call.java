package io.tailrace.simulator.function;

import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Types;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One use of a function, with the means to bind it. */
record Call(String name, List<Argument> arguments) {
  static final SqlType TEXT = SqlType.nvarchar(SqlType.MAX);
  static final SqlType BYTES = SqlType.varbinary(SqlType.MAX);

  /** Converted arguments, none of them NULL. */
  static final class Inputs {
    private final Object[] values;

    private Inputs(Object[] values) {
      this.values = values;
    }

    int count() {
      return values.length;
    }

    Object get(int index) {
      return values[index];
    }

    String text(int index) {
      return (String) values[index];
    }

    int integer(int index) {
      return (Integer) values[index];
    }

    long big(int index) {
      return (Long) values[index];
    }

    double real(int index) {
      return (Double) values[index];
    }

    byte[] bytes(int index) {
      return (byte[]) values[index];
    }
  }

  int count() {
    return arguments.size();
  }

  SqlType type(int index) {
    return arguments.get(index).type();
  }

  TypeKind kind(int index) {
    return type(index).kind();
  }

  /**
   * A function that gives NULL when any argument is NULL. The arguments are converted to the
   * parameter types, of which the last repeats.
   */
  Scalar strict(SqlType result, List<SqlType> parameters, Function<Inputs, @Nullable Object> body) {
    Converter[] converters = new Converter[count()];
    Arrays.setAll(
        converters, i -> converter(i, parameters.get(Math.min(i, parameters.size() - 1))));
    return new Scalar(
        result,
        values -> {
          Object[] converted = new Object[converters.length];
          for (int i = 0; i < converted.length; i++) {
            Object value = converters[i].convert(values[i]);
            if (value == null) {
              return null;
            }
            converted[i] = value;
          }
          return body.apply(new Inputs(converted));
        });
  }

  /** A strict function whose text result is cut to the length of its type. */
  Scalar strictText(
      SqlType result, List<SqlType> parameters, Function<Inputs, @Nullable String> body) {
    Converter fit = Conversions.implicit(TEXT, result);
    return strict(result, parameters, inputs -> fit.convert(body.apply(inputs)));
  }

  Converter converter(int index, SqlType to) {
    try {
      return ahead(Conversions.implicit(type(index), to), arguments.get(index).constant());
    } catch (SqlError e) {
      throw e.number() == 257 ? e : invalidArgument(index);
    }
  }

  /** Converts a constant once. Parsing the same date for each row would dominate a large load. */
  private static Converter ahead(Converter converter, @Nullable Object constant) {
    if (constant == null) {
      return converter;
    }
    try {
      Object converted = converter.convert(constant);
      return value -> constant.equals(value) ? converted : converter.convert(value);
    } catch (SqlError e) {
      // The error belongs to the first row that reaches the call, and there may be none.
      return converter;
    }
  }

  /** The varying text type that holds this argument as text. */
  SqlType textType(int index) {
    SqlType type = type(index);
    TypeKind kind = type.kind();
    int length = kind.isText() || kind.isBinary() ? type.length() : kind == TypeKind.NULL ? 1 : 41;
    return SqlType.sized(kind.isUnicode() ? TypeKind.NVARCHAR : TypeKind.VARCHAR, length)
        .withCollationOf(type);
  }

  /** The varying text type in which all the text arguments meet. */
  SqlType commonTextType() {
    SqlType common = SqlType.varchar(1);
    for (int i = 0; i < count(); i++) {
      common = kind(i).isText() ? Types.common(common, textType(i)) : common;
    }
    return common;
  }

  /** The type with another length, at most its limit. A (max) type stays one. */
  static SqlType resized(SqlType type, long length) {
    return type.isMax()
        ? type
        : SqlType.sized(
                type.kind(), (int) Math.max(1, Math.min(length, Types.lengthLimit(type.kind()))))
            .withCollationOf(type);
  }

  /** The value of a whole-number argument if it is a constant, else the fallback. */
  int constantOr(int index, int fallback) {
    return arguments.get(index).constant() instanceof Integer constant ? constant : fallback;
  }

  SqlError invalidArgument(int index) {
    return new SqlError(
        8116,
        "Argument data type %s is invalid for argument %d of %s function."
            .formatted(kind(index).sqlName(), index + 1, name));
  }
}
