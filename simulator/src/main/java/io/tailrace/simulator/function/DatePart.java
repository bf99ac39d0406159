package io.tailrace.simulator.function;

import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The parts of a date, as DATEADD and its relatives name them. Weeks start on Sunday. */
enum DatePart {
  YEAR(0, "yy yyyy"),
  QUARTER(0, "qq q"),
  MONTH(0, "mm m"),
  DAYOFYEAR(0, "dy y"),
  DAY(0, "dd d"),
  WEEK(0, "wk ww"),
  ISO_WEEK(0, "isowk isoww"),
  WEEKDAY(0, "dw w"),
  HOUR(3_600_000_000_000L, "hh"),
  MINUTE(60_000_000_000L, "mi n"),
  SECOND(1_000_000_000, "ss s"),
  MILLISECOND(1_000_000, "ms"),
  MICROSECOND(1_000, "mcs"),
  NANOSECOND(1, "ns"),
  TZOFFSET(0, "tz");

  private static final long NANOS_PER_DAY = 86_400_000_000_000L;

  /** The length of a part of the time of day; 0 for the others. */
  private final long nanos;

  private final String shortNames;

  DatePart(long nanos, String shortNames) {
    this.nanos = nanos;
    this.shortNames = shortNames;
  }

  /** The part that a call's first argument names. */
  static DatePart of(Call call) {
    String word = String.valueOf(call.arguments().get(0).constant()).toLowerCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(
            part ->
                part.name().equalsIgnoreCase(word)
                    || List.of(part.shortNames.split(" ", -1)).contains(word))
        .findFirst()
        .orElseThrow(
            () ->
                new SqlError(
                    155,
                    15,
                    1,
                    "'%s' is not a recognized %s option.".formatted(word, call.name())));
  }

  /** Refuses a part that the type does not have. */
  void require(boolean otherwiseSupported, Call call, SqlType type) {
    boolean supported =
        switch (type.kind()) {
          case DATE -> nanos == 0 && this != TZOFFSET;
          case TIME -> nanos > 0;
          case DATETIME, SMALLDATETIME -> this != TZOFFSET;
          default -> true;
        };
    if (!supported || !otherwiseSupported) {
      throw new SqlError(
          9810,
          "The datepart %s is not supported by date function %s for data type %s."
              .formatted(name().toLowerCase(Locale.ROOT), call.name(), type.kind().sqlName()));
    }
  }

  int read(LocalDateTime moment, ZoneOffset offset) {
    return switch (this) {
      case YEAR -> moment.getYear();
      case QUARTER -> (moment.getMonthValue() + 2) / 3;
      case MONTH -> moment.getMonthValue();
      case DAYOFYEAR -> moment.getDayOfYear();
      case DAY -> moment.getDayOfMonth();
      case WEEK -> (int) boundaries(moment.withDayOfYear(1), moment) + 1;
      case ISO_WEEK -> moment.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
      case WEEKDAY -> moment.getDayOfWeek().getValue() % 7 + 1;
      case HOUR -> moment.getHour();
      case MINUTE -> moment.getMinute();
      case SECOND -> moment.getSecond();
      case MILLISECOND, MICROSECOND, NANOSECOND -> (int) (moment.getNano() / nanos);
      case TZOFFSET -> offset.getTotalSeconds() / 60;
    };
  }

  LocalDateTime add(LocalDateTime moment, int count) {
    return switch (this) {
      case YEAR -> moment.plusYears(count);
      case QUARTER -> moment.plusMonths(3L * count);
      case MONTH -> moment.plusMonths(count);
      case WEEK -> moment.plusWeeks(count);
      case DAY, DAYOFYEAR, WEEKDAY -> moment.plusDays(count);
      default -> moment.plus(Duration.ofNanos(nanos).multipliedBy(count));
    };
  }

  /** How many times this part ticks over between the two moments. */
  long boundaries(LocalDateTime start, LocalDateTime end) {
    long startDay = start.toLocalDate().toEpochDay();
    long endDay = end.toLocalDate().toEpochDay();
    long years = (long) end.getYear() - start.getYear();
    return switch (this) {
      case YEAR -> years;
      case QUARTER -> years * 4 + read(end, ZoneOffset.UTC) - read(start, ZoneOffset.UTC);
      case MONTH -> years * 12 + end.getMonthValue() - start.getMonthValue();
      // Day 0 of the epoch is four days after a Sunday.
      case WEEK -> Math.floorDiv(endDay + 4, 7) - Math.floorDiv(startDay + 4, 7);
      case DAY, DAYOFYEAR, WEEKDAY, ISO_WEEK, TZOFFSET -> endDay - startDay;
      default ->
          Math.addExact(
              Math.multiplyExact(endDay - startDay, NANOS_PER_DAY / nanos),
              end.toLocalTime().toNanoOfDay() / nanos - start.toLocalTime().toNanoOfDay() / nanos);
    };
  }

  LocalDateTime truncate(LocalDateTime moment) {
    LocalDateTime day = moment.truncatedTo(ChronoUnit.DAYS);
    return switch (this) {
      case YEAR -> day.withDayOfYear(1);
      case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
      case MONTH -> day.withDayOfMonth(1);
      case WEEK -> day.minusDays(day.getDayOfWeek().getValue() % 7);
      case ISO_WEEK -> day.minusDays(day.getDayOfWeek().getValue() - 1L);
      case DAY, DAYOFYEAR, WEEKDAY, TZOFFSET -> day;
      default -> moment.minusNanos(moment.toLocalTime().toNanoOfDay() % nanos);
    };
  }
}
