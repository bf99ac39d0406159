package io.tailrace.simulator.function;

import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Temporals;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** FORMAT, for the usual .NET patterns in the en-US culture. */
final class FormatFunction {
  private static final Pattern STANDARD_NUMBER =
      Pattern.compile("([DFNX])(\\d{0,2})", Pattern.CASE_INSENSITIVE);
  private static final Pattern DATE_FIELD =
      Pattern.compile("([yMdHhmsft])\\1*|zzz|\\\\.|'[^']*'|\"[^\"]*\"");

  private FormatFunction() {}

  static Scalar bind(Call call) {
    if (!call.kind(0).isNumber() && !call.kind(0).isTemporal()) {
      throw call.invalidArgument(0);
    }
    return call.strictText(
        SqlType.nvarchar(4000),
        List.of(call.type(0), Call.TEXT),
        in -> {
          if (in.count() > 2 && !in.text(2).equalsIgnoreCase("en-US")) {
            throw SqlError.notImplemented("FORMAT in the culture " + in.text(2));
          }
          return call.kind(0).isNumber()
              ? number(Numbers.decimal(in.get(0)), in.text(1))
              : date(
                  Temporals.shown(in.get(0), call.type(0)).atOffset(Temporals.offset(in.get(0))),
                  in.text(1));
        });
  }

  private static @Nullable String number(BigDecimal value, String format) {
    Matcher standard = STANDARD_NUMBER.matcher(format);
    if (!standard.matches()) {
      if (!format.matches("[#,]*[0,]*(\\.0*#*)?")
          || format.isEmpty()
          || format.endsWith(",")
          || format.contains(",.")) {
        throw unknown(format);
      }
      return custom(value, format);
    }
    String letter = standard.group(1);
    boolean whole = letter.equalsIgnoreCase("D") || letter.equalsIgnoreCase("X");
    int digits =
        standard.group(2).isEmpty() ? (whole ? 1 : 2) : Integer.parseInt(standard.group(2));
    if (!whole) {
      return custom(
          value,
          (letter.equalsIgnoreCase("N") ? "#,##0" : "0")
              + (digits == 0 ? "" : "." + "0".repeat(digits)));
    } else if (value.scale() != 0) {
      return null;
    }
    return letter.equalsIgnoreCase("D")
        ? custom(value, "0".repeat(Math.max(1, digits)))
        : String.format(Locale.ROOT, "%0" + Math.max(1, digits) + letter, value.longValue());
  }

  private static String custom(BigDecimal value, String pattern) {
    DecimalFormat format = new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.US));
    format.setRoundingMode(RoundingMode.HALF_UP);
    return format.format(value);
  }

  private static String date(OffsetDateTime value, String format) {
    if (format.length() < 2) {
      throw unknown(format);
    }
    return DATE_FIELD
        .matcher(format)
        .replaceAll(field -> Matcher.quoteReplacement(dateField(value, field.group())));
  }

  private static String dateField(OffsetDateTime value, String field) {
    int width = field.length();
    return switch (field.charAt(0)) {
      case '\\' -> field.substring(1);
      case '\'', '"' -> field.substring(1, width - 1);
      case 'z' -> printed(value, "xxx");
      case 't' -> printed(value, "a").substring(0, Math.min(2, width));
      case 'f' -> printed(value, "S".repeat(Math.min(7, width)));
      case 'd' -> printed(value, width <= 2 ? field : "E".repeat(Math.min(4, width)));
      case 'y', 'M' -> printed(value, field.substring(0, Math.min(4, width)));
      default -> printed(value, field.substring(0, Math.min(2, width)));
    };
  }

  private static String printed(OffsetDateTime value, String javaPattern) {
    return DateTimeFormatter.ofPattern(javaPattern, Locale.US).format(value);
  }

  private static SqlError unknown(String format) {
    return SqlError.notImplemented("FORMAT with the pattern '" + format + "'");
  }
}
