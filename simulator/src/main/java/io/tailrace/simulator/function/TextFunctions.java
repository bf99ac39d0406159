package io.tailrace.simulator.function;

import static io.tailrace.simulator.function.Call.BYTES;
import static io.tailrace.simulator.function.Call.TEXT;
import static io.tailrace.simulator.value.SqlType.BIGINT;
import static io.tailrace.simulator.value.SqlType.INT;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Types;
import io.tailrace.simulator.value.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Functions that measure, cut and build text. */
final class TextFunctions {
  private static final int NO_LIMIT = Integer.MAX_VALUE;
  private static final Pattern NAME_PART =
      Pattern.compile("\\G(?:\\[((?:[^]]|]])*)]|\"([^\"]*)\"|([^.\\[\\]\"]*))\\.");

  private TextFunctions() {}

  static void register(Registry registry) {
    registry.add("LEN", 1, TextFunctions::length);
    registry.add("FORMAT", 2, 3, FormatFunction::bind);
    registry.add("UPPER", 1, call -> mapped(call, text -> eachCharacter(text, true)));
    registry.add("LOWER", 1, call -> mapped(call, text -> eachCharacter(text, false)));
    registry.add(
        "REVERSE", 1, call -> mapped(call, text -> new StringBuilder(text).reverse().toString()));
    registry.add("LTRIM", 1, 2, call -> trim(call, true, false));
    registry.add("RTRIM", 1, 2, call -> trim(call, false, true));
    registry.add("TRIM", 1, 2, call -> trim(call, true, true));
    registry.add("LEFT", 2, call -> end(call, true));
    registry.add("RIGHT", 2, call -> end(call, false));
    registry.add("SUBSTRING", 3, TextFunctions::substring);
    registry.add("STUFF", 4, TextFunctions::stuff);
    registry.add("REPLICATE", 2, TextFunctions::replicate);
    registry.add(
        "SPACE",
        1,
        call ->
            call.strict(
                SqlType.varchar(8000),
                List.of(INT),
                in -> in.integer(0) < 0 ? null : " ".repeat(Math.min(8000, in.integer(0)))));
    registry.add("CONCAT", 2, 254, call -> concat(call, false));
    registry.add("CONCAT_WS", 3, 254, call -> concat(call, true));
    registry.add(
        "ASCII",
        1,
        call ->
            call.strict(
                INT,
                List.of(TEXT),
                in ->
                    in.text(0).isEmpty()
                        ? null
                        : in.text(0).getBytes(call.type(0).collation().charset())[0] & 0xFF));
    registry.add(
        "UNICODE",
        1,
        call ->
            call.strict(
                INT,
                List.of(TEXT),
                in ->
                    in.text(0).isEmpty()
                        ? null
                        : call.type(0).collation().knowsSupplementary()
                            ? in.text(0).codePointAt(0)
                            : (int) in.text(0).charAt(0)));
    registry.add(
        "CHAR",
        1,
        call ->
            call.strict(
                SqlType.character(1),
                List.of(INT),
                in ->
                    in.integer(0) >>> 8 != 0
                        ? null
                        : new String(
                            new byte[] {(byte) in.integer(0)}, Collation.DEFAULT.charset())));
    registry.add(
        "NCHAR",
        1,
        call ->
            call.strict(
                SqlType.nchar(1),
                List.of(INT),
                in -> in.integer(0) >>> 16 != 0 ? null : String.valueOf((char) in.integer(0))));
    registry.add(
        "QUOTENAME",
        1,
        2,
        call ->
            call.strict(
                SqlType.nvarchar(258),
                List.of(TEXT),
                in -> quoteName(in.text(0), in.count() > 1 ? in.text(1) : "[")));
    registry.add(
        "PARSENAME",
        2,
        call ->
            call.strict(
                SqlType.SYSNAME, List.of(TEXT, INT), in -> parseName(in.text(0), in.integer(1))));
    registry.add(
        "STR",
        1,
        3,
        call ->
            call.strict(
                SqlType.varchar(8000),
                List.of(SqlType.FLOAT, INT),
                in ->
                    rightAligned(
                        in.real(0),
                        in.count() > 1 ? in.integer(1) : 10,
                        in.count() > 2 ? in.integer(2) : 0)));
  }

  private static Scalar length(Call call) {
    if (call.kind(0).isLegacyLarge()) {
      throw call.invalidArgument(0);
    }
    SqlType result = call.type(0).isMax() ? BIGINT : INT;
    boolean pairs = call.type(0).collation().knowsSupplementary();
    return call.strict(
        result,
        List.of(call.textType(0)),
        in -> {
          String text = Values.trimEnd(in.text(0));
          return Numbers.integer(
              pairs ? text.codePointCount(0, text.length()) : text.length(), result);
        });
  }

  private static Scalar mapped(Call call, UnaryOperator<String> change) {
    return call.strictText(
        call.textType(0), List.of(call.textType(0)), in -> change.apply(in.text(0)));
  }

  /** One character for one: "ß" does not become "SS". */
  private static String eachCharacter(String text, boolean upper) {
    char[] characters = text.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      characters[i] =
          upper ? Character.toUpperCase(characters[i]) : Character.toLowerCase(characters[i]);
    }
    return new String(characters);
  }

  private static Scalar trim(Call call, boolean left, boolean right) {
    return call.strict(
        call.textType(0),
        List.of(call.textType(0), TEXT),
        in -> {
          String text = in.text(0);
          String unwanted = in.count() > 1 ? in.text(1) : " ";
          int start = 0;
          int end = text.length();
          while (left && start < end && unwanted.indexOf(text.charAt(start)) >= 0) {
            start++;
          }
          while (right && start < end && unwanted.indexOf(text.charAt(end - 1)) >= 0) {
            end--;
          }
          return text.substring(start, end);
        });
  }

  private static Scalar end(Call call, boolean left) {
    SqlType text = call.textType(0);
    SqlType result = Call.resized(text, Math.min(text.length(), call.constantOr(1, NO_LIMIT)));
    return call.strict(
        result,
        List.of(text, BIGINT),
        in -> {
          int length = in.text(0).length();
          int kept = (int) Math.min(length, requireLength(in.big(1)));
          return left ? in.text(0).substring(0, kept) : in.text(0).substring(length - kept);
        });
  }

  private static Scalar substring(Call call) {
    TypeKind kind = call.kind(0);
    if (!kind.isText() && !kind.isBinary() && kind != TypeKind.NULL) {
      throw call.invalidArgument(0);
    }
    SqlType whole = kind.isBinary() ? SqlType.varbinary(call.type(0).length()) : call.textType(0);
    SqlType result = Call.resized(whole, Math.min(whole.length(), call.constantOr(2, NO_LIMIT)));
    return call.strict(
        result,
        List.of(kind.isBinary() ? BYTES : TEXT, BIGINT),
        in -> {
          long length = kind.isBinary() ? in.bytes(0).length : in.text(0).length();
          int from = (int) Math.max(0, Math.min(length, in.big(1) - 1));
          int to =
              (int)
                  Math.max(
                      0,
                      Math.min(
                          length, in.big(1) - 1 + Math.min(NO_LIMIT, requireLength(in.big(2)))));
          return kind.isBinary()
              ? Arrays.copyOfRange(in.bytes(0), from, Math.max(from, to))
              : in.text(0).substring(from, Math.max(from, to));
        });
  }

  private static long requireLength(long length) {
    if (length < 0) {
      throw new SqlError(
          537, 16, 2, "Invalid length parameter passed to the LEFT or SUBSTRING function.");
    }
    return length;
  }

  private static Scalar stuff(Call call) {
    Converter insertion = call.converter(3, TEXT);
    Scalar stuffed =
        new Call(
                call.name(),
                List.of(
                    call.arguments().get(0),
                    call.arguments().get(1),
                    call.arguments().get(2),
                    Argument.of(TEXT)))
            .strictText(
                Call.resized(call.commonTextType(), NO_LIMIT),
                List.of(TEXT, BIGINT, BIGINT, TEXT),
                in -> {
                  String text = in.text(0);
                  long start = in.big(1) - 1;
                  if (start < 0 || start >= text.length() || in.big(2) < 0) {
                    return null;
                  }
                  return text.substring(0, (int) start)
                      + in.text(3)
                      + text.substring((int) (start + Math.min(text.length() - start, in.big(2))));
                });
    // A NULL insertion only deletes.
    return new Scalar(
        stuffed.type(),
        values ->
            stuffed
                .body()
                .apply(
                    new Object[] {
                      values[0],
                      values[1],
                      values[2],
                      Objects.requireNonNullElse(insertion.convert(values[3]), "")
                    }));
  }

  /** Unless the text is (max), only as many whole copies as fit in 8,000 bytes. */
  private static Scalar replicate(Call call) {
    SqlType text = call.textType(0);
    SqlType result = Call.resized(text, (long) text.length() * call.constantOr(1, NO_LIMIT));
    int limit = text.isMax() ? NO_LIMIT / 2 : Types.lengthLimit(text.kind());
    return call.strictText(
        result,
        List.of(text, BIGINT),
        in ->
            in.big(1) < 0
                ? null
                : in.text(0)
                    .repeat((int) Math.min(in.big(1), limit / Math.max(1, in.text(0).length()))));
  }

  private static Scalar concat(Call call, boolean separated) {
    Converter[] converters = new Converter[call.count()];
    long length = 0;
    for (int i = 0; i < converters.length; i++) {
      converters[i] = call.converter(i, call.kind(i).isBinary() ? call.textType(i) : TEXT);
      length += (long) call.textType(i).length() * (separated && i == 0 ? converters.length : 1);
    }
    SqlType result = Call.resized(call.commonTextType(), length);
    Converter fit = Conversions.implicit(TEXT, result);
    return new Scalar(
        result,
        values -> {
          StringJoiner text =
              new StringJoiner(
                  separated && converters[0].convert(values[0]) instanceof String separator
                      ? separator
                      : "");
          for (int i = separated ? 1 : 0; i < converters.length; i++) {
            if (converters[i].convert(values[i]) instanceof String part) {
              text.add(part);
            }
          }
          return fit.convert(text.toString());
        });
  }

  private static @Nullable String quoteName(String name, String quote) {
    for (String pair : List.of("[]", "''", "\"\"", "()", "<>", "{}", "``")) {
      if (name.length() <= 128 && (quote.isEmpty() || pair.indexOf(quote.charAt(0)) >= 0)) {
        String close = pair.substring(1);
        return pair.charAt(0) + name.replace(close, close + close) + close;
      }
    }
    return null;
  }

  private static @Nullable String parseName(String name, int fromRight) {
    List<String> parts = new ArrayList<>();
    Matcher part = NAME_PART.matcher(name + ".");
    int end = 0;
    while (part.find()) {
      parts.add(
          0,
          part.group(1) != null
              ? part.group(1).replace("]]", "]")
              : part.group(2) != null ? part.group(2) : part.group(3));
      end = part.end();
    }
    boolean found =
        end > name.length() && parts.size() <= 4 && fromRight >= 1 && fromRight <= parts.size();
    return found && !parts.get(fromRight - 1).isEmpty() ? parts.get(fromRight - 1) : null;
  }

  /** Decimals give way when the width is short; if the rest does not fit either, stars. */
  private static @Nullable String rightAligned(double number, int width, int decimals) {
    if (width <= 0 || width > 8000 || decimals < 0) {
      return null;
    }
    for (int scale = Math.min(16, decimals); scale >= 0; scale--) {
      String text = new BigDecimal(number).setScale(scale, RoundingMode.HALF_UP).toPlainString();
      if (text.length() <= width) {
        return " ".repeat(width - text.length()) + text;
      }
    }
    return "*".repeat(width);
  }
}
