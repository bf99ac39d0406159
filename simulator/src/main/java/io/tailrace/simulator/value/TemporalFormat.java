package io.tailrace.simulator.value;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Prints dates and times in the styles of CONVERT. */
final class TemporalFormat {
  /**
   * A date pattern, a time pattern and what stands between them. In the time, "#" stands for the
   * fraction and "?" for a fraction that is left out when it is zero.
   */
  private record Style(DateTimeFormatter date, String separator, String time) {
    Style(String date, String separator, String time) {
      this(DateTimeFormatter.ofPattern(date, Locale.US), separator, time);
    }
  }

  private static final Map<Integer, Style> STYLES = styles();
  private static final Map<String, DateTimeFormatter> TIMES = new ConcurrentHashMap<>();

  private TemporalFormat() {}

  private static Map<Integer, Style> styles() {
    Map<Integer, Style> styles = new HashMap<>();
    Map.of(
            1,
            "MM/dd/uu",
            2,
            "uu.MM.dd",
            3,
            "dd/MM/uu",
            4,
            "dd.MM.uu",
            5,
            "dd-MM-uu",
            6,
            "dd MMM uu",
            7,
            "MMM dd, uu",
            10,
            "MM-dd-uu",
            11,
            "uu/MM/dd",
            12,
            "uuMMdd")
        .forEach(
            (number, date) -> {
              styles.put(number, new Style(date, "", ""));
              styles.put(100 + number, new Style(date.replace("uu", "uuuu"), "", ""));
            });
    Map.of(
            List.of(0, 100), new Style("MMM ppd uuuu", " ", "pph:mma"),
            List.of(8, 24, 108), new Style("", "", "HH:mm:ss"),
            List.of(9, 109), new Style("MMM ppd uuuu", " ", "pph:mm:ss'#'a"),
            List.of(13, 113), new Style("dd MMM uuuu", " ", "HH:mm:ss'#'"),
            List.of(14, 114), new Style("", "", "HH:mm:ss'#'"),
            List.of(20, 120), new Style("uuuu-MM-dd", " ", "HH:mm:ss"),
            List.of(21, 25, 121), new Style("uuuu-MM-dd", " ", "HH:mm:ss'#'"),
            List.of(22), new Style("MM/dd/uu", " ", "pph:mm:ss a"),
            List.of(23), new Style("uuuu-MM-dd", "", ""),
            List.of(126, 127), new Style("uuuu-MM-dd", "T", "HH:mm:ss'?'"))
        .forEach((numbers, style) -> numbers.forEach(number -> styles.put(number, style)));
    return Map.copyOf(styles);
  }

  static String format(Object value, SqlType type, int requested) {
    TypeKind kind = type.kind();
    int number = requested != Conversions.NO_STYLE ? requested : kind.isLegacyDateTime() ? 0 : 121;
    Style style = STYLES.get(number);
    if (style == null) {
      throw new SqlError(
          281,
          "%d is not a valid style number when converting from %s to a character string."
              .formatted(number, kind.sqlName()));
    }
    ZoneOffset offset = Temporals.offset(value);
    LocalDateTime moment =
        Temporals.shown(value, type).minusSeconds(number == 127 ? offset.getTotalSeconds() : 0);
    String date = kind == TypeKind.TIME ? "" : style.date().format(moment);
    String time = kind == TypeKind.DATE ? "" : time(moment, type, style, number);
    if (date.isEmpty() && time.isEmpty()) {
      throw Numbers.cannotConvert(kind.sqlName(), "varchar");
    }
    if (kind == TypeKind.DATETIMEOFFSET && !time.isEmpty()) {
      time +=
          number == 127
              ? "Z"
              : (number == 126 ? "" : " ")
                  + (offset.getTotalSeconds() == 0 ? "+00:00" : offset.getId());
    }
    return date.isEmpty() || time.isEmpty()
        ? date + time.stripLeading()
        : date + style.separator() + time;
  }

  private static String time(LocalDateTime moment, SqlType type, Style style, int number) {
    boolean legacy = type.kind().isLegacyDateTime();
    int digits = legacy ? 3 : type.scale();
    String point = legacy && List.of(9, 13, 14).contains(number % 100) ? ":" : ".";
    String fraction =
        digits == 0
            ? ""
            : point
                + Integer.toString(1_000_000_000 + moment.get(ChronoField.NANO_OF_SECOND))
                    .substring(1, 1 + digits);
    return TIMES
        .computeIfAbsent(style.time(), pattern -> DateTimeFormatter.ofPattern(pattern, Locale.US))
        .format(moment)
        .replace("#", fraction)
        .replace("?", moment.get(ChronoField.NANO_OF_SECOND) == 0 ? "" : fraction);
  }
}
