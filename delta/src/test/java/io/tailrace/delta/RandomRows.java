package io.tailrace.delta;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded rows of every type, with its extremes. */
final class RandomRows {
  static final List<Field> FIELDS =
      Stream.concat(
              Arrays.stream(DataType.Kind.values())
                  .filter(kind -> kind != DataType.Kind.DECIMAL)
                  .map(DataType::of),
              Stream.of(
                  DataType.decimal(9, 2),
                  DataType.decimal(10, 4),
                  DataType.decimal(18, 0),
                  DataType.decimal(19, 4),
                  DataType.decimal(38, 0),
                  DataType.decimal(38, 38)))
          .map(type -> new Field("a_" + type.toString().replaceAll("\\W", "_"), type))
          .toList();

  private static final LocalDateTime FIRST = LocalDateTime.of(1, 1, 1, 0, 0);
  private static final LocalDateTime LAST = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000);
  private static final int[] CHARACTERS = {
    0, 'a', 'z', '"', 0x7F, 0xE9, 0xD7FF, 0xFFFD, 0x1F600, 0x10FFFF
  };

  private RandomRows() {}

  /** Each column has its own share of nulls, and repeats its values up to a row of its own. */
  static List<List<Object>> rows(Random random, List<Field> fields, int count) {
    List<List<Object>> rows = Stream.<List<Object>>generate(ArrayList::new).limit(count).toList();
    for (Field field : fields) {
      double nulls = new double[] {0, 0, 0.3, 0.3, 0.99, 1}[random.nextInt(6)];
      int repeatsUntil = random.nextInt(3) * count / 2;
      List<Object> few =
          Stream.generate(() -> value(random, field.type()))
              .limit(1 + random.nextInt(300))
              .toList();
      for (int i = 0; i < count; i++) {
        Object value =
            i < repeatsUntil ? few.get(random.nextInt(few.size())) : value(random, field.type());
        rows.get(i).add(random.nextDouble() < nulls ? null : value);
      }
    }
    return rows;
  }

  static Object value(Random random, DataType type) {
    boolean extreme = random.nextInt(8) == 0;
    boolean low = random.nextBoolean();
    return switch (type.kind()) {
      case BOOLEAN -> low;
      case SHORT -> (short) random.nextInt();
      case INTEGER -> extreme ? (low ? Integer.MIN_VALUE : Integer.MAX_VALUE) : random.nextInt();
      case LONG -> extreme ? (low ? Long.MIN_VALUE : Long.MAX_VALUE) : random.nextLong();
      case FLOAT -> extreme ? (low ? -0f : 0.1f) : Float.intBitsToFloat(random.nextInt());
      case DOUBLE ->
          extreme ? (low ? -0d : Double.MAX_VALUE) : Double.longBitsToDouble(random.nextLong());
      case DECIMAL -> {
        BigInteger limit = BigInteger.TEN.pow(type.precision());
        BigInteger size =
            extreme
                ? limit.subtract(BigInteger.ONE)
                : new BigInteger(random.nextInt(128), random).mod(limit);
        yield new BigDecimal(low ? size.negate() : size, type.scale());
      }
      case STRING -> text(random);
      case BINARY -> text(random).getBytes(StandardCharsets.UTF_16);
      case DATE -> time(random, extreme, low).toLocalDate();
      case TIMESTAMP_NTZ -> time(random, extreme, low);
      case TIMESTAMP -> time(random, extreme, low).toInstant(ZoneOffset.UTC);
    };
  }

  private static String text(Random random) {
    int[] picked =
        random.ints(random.nextInt(50), 0, CHARACTERS.length).map(i -> CHARACTERS[i]).toArray();
    return new String(picked, 0, picked.length);
  }

  private static LocalDateTime time(Random random, boolean extreme, boolean low) {
    return extreme
        ? (low ? FIRST : LAST)
        : FIRST.plus(random.nextLong(ChronoUnit.MICROS.between(FIRST, LAST)), ChronoUnit.MICROS);
  }
}
