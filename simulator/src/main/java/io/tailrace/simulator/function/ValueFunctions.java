package io.tailrace.simulator.function;

import static io.tailrace.simulator.function.Call.BYTES;
import static io.tailrace.simulator.function.Call.TEXT;
import static io.tailrace.simulator.value.SqlType.INT;

import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Values;
import io.tailrace.simulator.value.Variant;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Functions that choose, describe or make values of any type. */
final class ValueFunctions {
  private static final Map<String, String> DIGESTS =
      Map.of(
          "MD2",
          "MD2",
          "MD5",
          "MD5",
          "SHA",
          "SHA-1",
          "SHA1",
          "SHA-1",
          "SHA2_256",
          "SHA-256",
          "SHA2_512",
          "SHA-512");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("%%|%(-?)(0?)(\\d{0,4})(?:\\.(\\d{1,4}))?(?:h|l|I64)?([diuxXs])");
  private static final AtomicLong SEQUENCE = new AtomicLong();

  private ValueFunctions() {}

  static void register(Registry registry) {
    registry.add("ISNULL", 2, ValueFunctions::isNull);
    registry.add("CHOOSE", 2, 254, ValueFunctions::choose);
    registry.add("GREATEST", 1, 254, call -> extreme(call, 1));
    registry.add("LEAST", 1, 254, call -> extreme(call, -1));
    registry.add("DATALENGTH", 1, ValueFunctions::dataLength);
    registry.add(
        "SQL_VARIANT_PROPERTY",
        2,
        call ->
            call.strict(
                SqlType.SQL_VARIANT,
                List.of(SqlType.SQL_VARIANT, TEXT),
                in -> variantProperty((Variant) in.get(0), in.text(1))));
    registry.add("ISNUMERIC", 1, call -> readsAs(call, SqlType.FLOAT, SqlType.MONEY));
    registry.add("ISDATE", 1, call -> readsAs(call, SqlType.DATETIME));
    registry.add("NEWID", 0, call -> new Scalar(SqlType.UNIQUEIDENTIFIER, values -> newId()));
    // The first group counts least and is byte-reversed, so this rises in SQL Server's order.
    registry.add(
        "NEWSEQUENTIALID",
        0,
        call ->
            new Scalar(
                SqlType.UNIQUEIDENTIFIER,
                values ->
                    new UUID(
                        Long.reverseBytes(SEQUENCE.incrementAndGet()), 0x8000_0242_AC11_0002L)));
    registry.add(
        "CRYPT_GEN_RANDOM",
        1,
        call ->
            call.strict(SqlType.varbinary(8000), List.of(INT), in -> randomBytes(in.integer(0))));
    registry.add("HASHBYTES", 2, ValueFunctions::hashBytes);
    registry.add("CHECKSUM", 1, 254, ValueFunctions::checksum);
    registry.add("FORMATMESSAGE", 1, 21, ValueFunctions::formatMessage);
  }

  private static Scalar isNull(Call call) {
    SqlType type = call.type(call.kind(0) == TypeKind.NULL ? 1 : 0);
    Converter fallback = Conversions.implicit(call.type(1), type);
    return new Scalar(type, values -> values[0] != null ? values[0] : fallback.convert(values[1]));
  }

  private static SqlType commonType(Call call, int first) {
    return call.arguments().stream()
        .skip(first)
        .map(Argument::type)
        .reduce(SqlType.NULL, Types::common);
  }

  private static Scalar choose(Call call) {
    SqlType type = commonType(call, 1);
    List<Converter> converters =
        IntStream.range(0, call.count())
            .mapToObj(i -> call.converter(i, i == 0 ? INT : type))
            .toList();
    return new Scalar(
        type,
        values ->
            converters.get(0).convert(values[0]) instanceof Integer index
                    && index >= 1
                    && index < converters.size()
                ? converters.get(index).convert(values[index])
                : null);
  }

  private static Scalar extreme(Call call, int sign) {
    SqlType type = commonType(call, 0);
    Comparator<@Nullable Object> order = Values.comparator(type);
    List<Converter> converters =
        IntStream.range(0, call.count()).mapToObj(i -> call.converter(i, type)).toList();
    return new Scalar(
        type,
        values -> {
          Object best = null;
          for (int i = 0; i < converters.size(); i++) {
            Object value = converters.get(i).convert(values[i]);
            if (value != null && (best == null || sign * order.compare(value, best) > 0)) {
              best = value;
            }
          }
          return best;
        });
  }

  private static Scalar dataLength(Call call) {
    SqlType type = call.type(0);
    SqlType result = type.isMax() ? SqlType.BIGINT : INT;
    return call.strict(
        result, List.of(type), in -> Numbers.integer(Values.dataLength(type, in.get(0)), result));
  }

  private static @Nullable Variant variantProperty(Variant variant, String property) {
    SqlType type = variant.type();
    TypeKind kind = type.kind();
    int header =
        kind.isText()
            ? 8
            : kind.isBinary() || kind.isDecimal()
                ? 4
                : kind.isTemporal() && !kind.isLegacyDateTime() && kind != TypeKind.DATE ? 3 : 2;
    return switch (property.toLowerCase(Locale.ROOT)) {
      case "basetype" -> new Variant(SqlType.SYSNAME, kind.sqlName());
      case "precision" -> new Variant(INT, type.precision());
      case "scale" -> new Variant(INT, type.scale());
      case "maxlength" -> new Variant(INT, type.maxLength());
      case "totalbytes" ->
          new Variant(INT, header + (int) Values.dataLength(type, variant.value()));
      case "collation" ->
          kind.isText() ? new Variant(SqlType.SYSNAME, type.collation().name()) : null;
      default -> null;
    };
  }

  private static Scalar readsAs(Call call, SqlType... types) {
    List<Converter> converters =
        Arrays.stream(types).map(type -> Conversions.explicit(call.type(0), type)).toList();
    return new Scalar(
        INT,
        values -> {
          Object value = values[0];
          return value != null
                  && !value.toString().isBlank()
                  && converters.stream().anyMatch(converter -> converts(converter, value))
              ? 1
              : 0;
        });
  }

  private static boolean converts(Converter converter, Object value) {
    try {
      return converter.convert(value) != null;
    } catch (SqlError e) {
      return false;
    }
  }

  /** A version 4 GUID. A secure generator would slow a load of millions of rows for nothing. */
  private static UUID newId() {
    Random random = ThreadLocalRandom.current();
    return new UUID(
        (random.nextLong() & ~0xF000L) | 0x4000, (random.nextLong() >>> 2) | Long.MIN_VALUE);
  }

  private static byte @Nullable [] randomBytes(int count) {
    if (count < 1 || count > 8000) {
      return null;
    }
    byte[] bytes = new byte[count];
    ThreadLocalRandom.current().nextBytes(bytes);
    return bytes;
  }

  private static Scalar hashBytes(Call call) {
    if (!call.kind(1).isText() && !call.kind(1).isBinary()) {
      throw call.invalidArgument(1);
    }
    Converter bytes = Conversions.explicit(call.type(1), BYTES);
    return call.strict(
        SqlType.varbinary(8000),
        List.of(TEXT, call.type(1)),
        in -> {
          String algorithm = DIGESTS.get(in.text(0).toUpperCase(Locale.ROOT));
          try {
            return algorithm == null
                ? null
                : MessageDigest.getInstance(algorithm).digest((byte[]) bytes.convert(in.get(1)));
          } catch (NoSuchAlgorithmException e) {
            throw SqlError.notImplemented("the hash " + algorithm);
          }
        });
  }

  /** Equal values have equal sums, as in SQL Server; only for integers are they its numbers. */
  private static Scalar checksum(Call call) {
    return new Scalar(
        INT,
        values -> {
          int sum = 0;
          for (int i = 0; i < call.count(); i++) {
            Object key = Values.hashKey(call.type(i), values[i]);
            sum = Integer.rotateLeft(sum, 4) ^ (key == null ? Integer.MAX_VALUE : key.hashCode());
          }
          return sum;
        });
  }

  private static Scalar formatMessage(Call call) {
    if (!call.kind(0).isText()) {
      throw SqlError.notImplemented("FORMATMESSAGE with a message number");
    }
    SqlType result = SqlType.nvarchar(2047);
    Converter fit = Conversions.implicit(TEXT, result);
    return new Scalar(
        result,
        values -> {
          if (!(values[0] instanceof String format)) {
            return null;
          }
          AtomicInteger used = new AtomicInteger();
          return fit.convert(
              PLACEHOLDER
                  .matcher(format)
                  .replaceAll(
                      match -> {
                        if (match.group().equals("%%")) {
                          return "%";
                        }
                        Object value =
                            used.incrementAndGet() < call.count() ? values[used.get()] : null;
                        return Matcher.quoteReplacement(
                            value == null ? "(null)" : filled(match, value));
                      }));
        });
  }

  private static String filled(MatchResult placeholder, Object value) {
    String letter = placeholder.group(5);
    String text = value.toString();
    if (value instanceof Number number && letter.equalsIgnoreCase("x")) {
      text = String.format(Locale.ROOT, "%" + letter, number.longValue());
    } else if (letter.equals("s") && placeholder.group(4) != null) {
      text = text.substring(0, Math.min(text.length(), Integer.parseInt(placeholder.group(4))));
    }
    int missing = Math.max(0, Integer.parseInt("0" + placeholder.group(3)) - text.length());
    return placeholder.group(1).isEmpty()
        ? (placeholder.group(2).isEmpty() ? " " : "0").repeat(missing) + text
        : text + " ".repeat(missing);
  }
}
