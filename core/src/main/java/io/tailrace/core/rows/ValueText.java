package io.tailrace.core.rows;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HexFormat;
import java.util.Locale;

/**
 * The one text of each value. Hashes are made of it, so it can never change. Equal numbers have the
 * same text whatever their types, and so have equal times.
 */
public final class ValueText {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  private ValueText() {}

  /** Of a value that is not null. */
  public static String of(Vector values, int row) {
    return switch (values.type().kind()) {
      case BOOLEAN, SHORT, INTEGER, LONG -> Long.toString(values.getLong(row));
      case DECIMAL -> of(Values.decimal(values, row));
      case FLOAT, DOUBLE ->
          shortest(
              Double.longBitsToDouble(values.getLong(row)), values.type().equals(DataType.FLOAT));
      case STRING -> Values.string(values, row);
      case BINARY -> of(values.copyBytes(row));
      case DATE -> LocalDate.ofEpochDay(values.getLong(row)).toString();
      case TIMESTAMP_NTZ, TIMESTAMP ->
          TIME.format(LocalDateTime.ofInstant(Values.instant(values.getLong(row)), ZoneOffset.UTC));
    };
  }

  private static String of(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  private static String of(byte[] bytes) {
    return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
  }

  /** Not {@link Double#toString}, whose digits changed with Java 19. */
  private static String shortest(double number, boolean single) {
    BigDecimal exact = new BigDecimal(number);
    for (int digits = 1; ; digits++) {
      BigDecimal rounded = exact.round(new MathContext(digits));
      String text = rounded.toString();
      if ((single ? Float.parseFloat(text) : Double.parseDouble(text)) == number) {
        return of(rounded);
      }
    }
  }
}
