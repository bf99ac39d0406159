package io.tailrace.simulator.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.function.Argument;
import io.tailrace.simulator.function.Functions;
import io.tailrace.simulator.function.Scalar;
import io.tailrace.simulator.value.Arithmetic;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.TypedValue;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Values;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Whatever meets whatever, the outcome is a SQL error or a value that fits its declared type. */
class AnyOperandsTest {
  private static final List<String> TEXTS =
      List.of(
          "",
          "1",
          "-2147483648",
          "9223372036854775807",
          "1e308",
          "0.5",
          "éЖ🚂 ",
          "9999-12-31 23:59:59.9999999",
          "0001-01-01",
          "2024-02-29 01:02",
          "/1/",
          "POINT (1 2)",
          "6F9619FF-8B86-D011-B42D-00C04FC964FF");
  private static final List<String> FUNCTIONS =
      List.of(
          ("LEN UPPER REVERSE TRIM LEFT RIGHT SUBSTRING STUFF SPACE CONCAT CONCAT_WS ASCII UNICODE CHAR NCHAR QUOTENAME PARSENAME STR FORMAT "
                  + "CHARINDEX PATINDEX REPLACE TRANSLATE ABS SIGN CEILING FLOOR DEGREES ROUND POWER LOG EXP ATN2 DATEADD DATEDIFF DATEDIFF_BIG DATEPART DATENAME DATETRUNC YEAR EOMONTH "
                  + "SWITCHOFFSET TODATETIMEOFFSET DATEFROMPARTS ISNULL CHOOSE GREATEST DATALENGTH SQL_VARIANT_PROPERTY ISNUMERIC ISDATE HASHBYTES CHECKSUM FORMATMESSAGE")
              .split(" "));
  private static final List<String> DATE_PARTS =
      List.of("yy", "qq", "wk", "dd", "hh", "ms", "ns", "tz", "isowk");
  private static final List<SqlType> TYPES =
      Stream.concat(
              Arrays.stream(TypeKind.values()).map(SqlType::of),
              Stream.of(
                  SqlType.varchar(40),
                  SqlType.nchar(40),
                  SqlType.varchar(SqlType.MAX),
                  SqlType.varbinary(40),
                  SqlType.decimal(38, 37),
                  SqlType.time(0),
                  SqlType.varchar(3)
                      .withCollation(Collation.named("Latin1_General_100_CI_AS_SC_UTF8"))))
          .toList();
  private static final List<TypedValue> VALUES = values();

  private final Map<String, String> problems = new TreeMap<>();
  private final Output out =
      new Output(OutputStream.nullOutputStream(), Message.RESPONSE, Duration.ZERO);
  private int results;

  private static List<TypedValue> values() {
    List<TypedValue> values = new ArrayList<>();
    for (SqlType type : TYPES) {
      values.add(new TypedValue(type, null));
      for (String text : type.kind() == TypeKind.NULL ? List.<String>of() : TEXTS) {
        try {
          values.add(
              new TypedValue(
                  type,
                  Conversions.explicit(SqlType.varchar(40), type)
                      .convert(Collation.DEFAULT.narrow(text))));
        } catch (SqlError notOfThisType) {
          // Each text suits only some of the types.
        }
      }
    }
    return values;
  }

  private void check(String what, List<TypedValue> operands, Supplier<TypedValue> operation) {
    try {
      TypedValue result = operation.get();
      SqlType type = result.type();
      new ValueWriter(type).write(out, result.value());
      out.discardFrom(0);
      if (result.value() != null) {
        results++;
        if (type.length() != SqlType.MAX
            && Values.dataLength(type, result.value()) > type.maxLength()) {
          throw new IllegalStateException("too long for " + type);
        }
      }
    } catch (SqlError expected) {
      // A refusal is a fine outcome.
    } catch (RuntimeException e) {
      problems.putIfAbsent(what + ": " + e.getClass(), e + " for " + operands);
    }
  }

  @AfterEach
  void nothingBroke() {
    assertThat(problems).isEmpty();
    assertThat(results).isGreaterThan(1000);
  }

  @Test
  void conversions() {
    for (TypedValue value : VALUES) {
      for (SqlType to : TYPES.subList(1, TYPES.size())) {
        check(
            "CAST to " + to,
            List.of(value),
            () ->
                new TypedValue(to, Conversions.explicit(value.type(), to).convert(value.value())));
      }
    }
  }

  @Test
  void operators() {
    Random random = new Random(1);
    for (int round = 0; round < 10_000; round++) {
      TypedValue left = any(random);
      TypedValue right = any(random);
      for (Arithmetic.Operator operator : Arithmetic.Operator.values()) {
        check(
            operator.name(),
            List.of(left, right),
            () -> {
              Arithmetic.Binary bound = Arithmetic.bind(operator, left.type(), right.type());
              return new TypedValue(bound.type(), bound.apply(left.value(), right.value()));
            });
      }
      check(
          "comparison",
          List.of(left, right),
          () -> {
            SqlType type = Types.forComparison(left.type(), right.type());
            return new TypedValue(
                SqlType.INT,
                Values.comparator(type)
                    .compare(
                        Conversions.implicit(left.type(), type).convert(left.value()),
                        Conversions.implicit(right.type(), type).convert(right.value())));
          });
    }
  }

  @Test
  void functions() {
    Random random = new Random(1);
    for (int round = 0; round < 100_000; round++) {
      String name = FUNCTIONS.get(round % FUNCTIONS.size());
      List<TypedValue> operands =
          new ArrayList<>(Stream.generate(() -> any(random)).limit(1 + random.nextInt(4)).toList());
      if (Functions.takesDatePart(name)) {
        operands.set(
            0,
            new TypedValue(SqlType.varchar(5), DATE_PARTS.get(random.nextInt(DATE_PARTS.size()))));
      }
      check(
          name,
          operands,
          () -> {
            Scalar bound =
                Functions.bind(
                        name,
                        operands.stream()
                            .map(operand -> new Argument(operand.type(), operand.value()))
                            .toList())
                    .orElseThrow();
            return new TypedValue(
                bound.type(),
                bound.body().apply(operands.stream().map(TypedValue::value).toArray()));
          });
    }
  }

  private static TypedValue any(Random random) {
    return VALUES.get(random.nextInt(VALUES.size()));
  }
}
