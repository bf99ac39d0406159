package io.tailrace.simulator.value;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times from text, as a us_english session does. */
final class TemporalParser {
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(?:^|\\s+|(?<=\\d)T)(?<hour>\\d{1,2})(?=:|\\s*[AP]M)(?::(?<minute>\\d{1,2})"
              + "(?::(?<second>\\d{1,2})(?:(?<point>[.:])(?<fraction>\\d{0,9}))?)?)?"
              + "\\s*(?<half>[AP]M)?\\s*(?<offset>Z|[+-]\\d{1,2}:\\d{1,2})?$");
  private static final Pattern NUMERIC_DATE =
      Pattern.compile("(\\d{1,4})([-/.])(\\d{1,2})\\2(\\d{1,4})");
  private static final Pattern PACKED_DATE = Pattern.compile("(\\d{2}|\\d{4})(\\d{2})(\\d{2})");
  private static final Pattern WORD_BREAK = Pattern.compile("[\\s,/-]+");
  private static final Set<Integer> DAY_FIRST_STYLES = Set.of(3, 4, 5, 103, 104, 105);
  private static final Set<Integer> YEAR_FIRST_STYLES = Set.of(2, 11);

  private TemporalParser() {}

  static Object parse(String original, SqlType from, SqlType to, int style) {
    String text = original.strip();
    boolean legacy = to.kind().isLegacyDateTime();
    String source = from.kind().isUnicode() ? "nvarchar" : "varchar";
    Matcher time = TIME.matcher(text);
    boolean hasTime = time.find();
    Object value;
    try {
      LocalDate date = date(hasTime ? text.substring(0, time.start()) : text, style);
      LocalDateTime moment = date.atTime(hasTime ? time(time, legacy) : LocalTime.MIDNIGHT);
      value =
          Temporals.fitOrNull(moment, offset(hasTime ? time.group("offset") : null, legacy), to);
    } catch (DateTimeException e) {
      throw legacy ? Temporals.outOfRange(source, to) : failed();
    }
    if (value == null) {
      throw legacy ? Temporals.outOfRange(source, to) : failed();
    }
    return value;
  }

  static SqlError failed() {
    return new SqlError(
        241, "Conversion failed when converting date and/or time from character string.");
  }

  private static LocalDate date(String text, int style) {
    if (text.isEmpty()) {
      return Temporals.BASE_DATE;
    }
    Matcher numeric = NUMERIC_DATE.matcher(text);
    if (numeric.matches()) {
      if (numeric.group(1).length() == 4 || YEAR_FIRST_STYLES.contains(style)) {
        return date(numeric.group(1), numeric.group(3), numeric.group(4));
      }
      return DAY_FIRST_STYLES.contains(style)
          ? date(numeric.group(4), numeric.group(3), numeric.group(1))
          : date(numeric.group(4), numeric.group(1), numeric.group(3));
    }
    Matcher packed = PACKED_DATE.matcher(text);
    if (packed.matches()) {
      return date(packed.group(1), packed.group(2), packed.group(3));
    }
    return text.matches("\\d{4}") ? date(text, "1", "1") : dateWithMonthName(text);
  }

  private static LocalDate dateWithMonthName(String text) {
    List<String> numbers = new ArrayList<>();
    List<Month> months = new ArrayList<>();
    for (String word : WORD_BREAK.split(text.toUpperCase(Locale.ROOT), -1)) {
      if (word.matches("\\d{1,4}")) {
        numbers.add(word);
      } else {
        months.add(
            Arrays.stream(Month.values())
                .filter(
                    month -> month.name().equals(word) || month.name().substring(0, 3).equals(word))
                .findFirst()
                .orElseThrow(TemporalParser::failed));
      }
    }
    if (months.size() != 1 || numbers.isEmpty() || numbers.size() > 2) {
      throw failed();
    }
    String year = numbers.remove(numbers.get(0).length() == 4 ? 0 : numbers.size() - 1);
    return date(
        year, Integer.toString(months.get(0).getValue()), numbers.isEmpty() ? "1" : numbers.get(0));
  }

  private static LocalDate date(String yearText, String month, String day) {
    int year = Integer.parseInt(yearText);
    int century = yearText.length() > 2 ? 0 : year < 50 ? 2000 : 1900;
    return LocalDate.of(century + year, Integer.parseInt(month), Integer.parseInt(day));
  }

  private static LocalTime time(Matcher time, boolean legacy) {
    int hour = number(time, "hour");
    String half = time.group("half");
    if (half != null && hour <= 12) {
      hour = hour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = Objects.requireNonNullElse(time.group("fraction"), "");
    // After a colon the digits count milliseconds.
    boolean milliseconds = ":".equals(time.group("point"));
    if ((legacy || milliseconds) && fraction.length() > 3) {
      throw failed();
    }
    int nanos =
        milliseconds
            ? Integer.parseInt("0" + fraction) * 1_000_000
            : Integer.parseInt((fraction + "000000000").substring(0, 9));
    return LocalTime.of(hour, number(time, "minute"), number(time, "second"), nanos);
  }

  private static int number(Matcher time, String group) {
    return Integer.parseInt(Objects.requireNonNullElse(time.group(group), "0"));
  }

  private static ZoneOffset offset(@Nullable String text, boolean legacy) {
    if (text == null || text.equalsIgnoreCase("Z")) {
      return ZoneOffset.UTC;
    }
    int colon = text.indexOf(':');
    int minutes = Integer.parseInt(text.substring(colon + 1));
    int total = Integer.parseInt(text.substring(1, colon)) * 60 + minutes;
    if (legacy || minutes > 59 || total > 14 * 60) {
      throw failed();
    }
    return ZoneOffset.ofTotalSeconds(total * (text.startsWith("-") ? -60 : 60));
  }
}
