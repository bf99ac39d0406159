package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The rounding and the ranges of the date and time types. */
public final class Temporals {
  /** The date of a value that has none, and day 0 of datetime. */
  public static final LocalDate BASE_DATE = LocalDate.of(1900, 1, 1);

  private static final long TICKS_PER_DAY = 300L * 86_400;
  private static final LocalDate LAST_SMALL_DATE = LocalDate.of(2079, 6, 6);
  private static final long[] UNIT_NANOS = {
    1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100
  };

  private Temporals() {}

  /** The clock reading of any date or time value, without its offset. */
  public static LocalDateTime local(Object value) {
    if (value instanceof LocalDateTime moment) {
      return moment;
    } else if (value instanceof LocalDate date) {
      return date.atStartOfDay();
    } else if (value instanceof LocalTime time) {
      return BASE_DATE.atTime(time);
    }
    return ((OffsetDateTime) value).toLocalDateTime();
  }

  /** The offset of any date or time value: zero unless it has one. */
  public static ZoneOffset offset(Object value) {
    return value instanceof OffsetDateTime zoned ? zoned.getOffset() : ZoneOffset.UTC;
  }

  /** Any date or time value as the given type; error 242 outside its range. */
  public static Object convert(Object value, SqlType to) {
    Object fitted = fitOrNull(local(value), offset(value), to);
    if (fitted == null) {
      throw outOfRange(
          value instanceof LocalDate
              ? "date"
              : value instanceof OffsetDateTime ? "datetimeoffset" : "datetime2",
          to);
    }
    return fitted;
  }

  /** The result of arithmetic as the given type; error 8115 outside its range. */
  static Object fit(LocalDateTime moment, SqlType to) {
    Object fitted = fitOrNull(moment, ZoneOffset.UTC, to);
    if (fitted == null) {
      throw Numbers.overflow("expression", to);
    }
    return fitted;
  }

  /** The moment rounded to the type's precision, or null outside its range. */
  public static @Nullable Object fitOrNull(LocalDateTime moment, ZoneOffset offset, SqlType to) {
    if (!inRange(moment)) {
      return null;
    }
    TypeKind kind = to.kind();
    if (kind == TypeKind.DATE) {
      return moment.toLocalDate();
    }
    long nanos = moment.toLocalTime().toNanoOfDay();
    long roundedNanos =
        switch (kind) {
          case DATETIME -> nanosOfTicks(ticks(nanos));
          case SMALLDATETIME -> round(nanosOfTicks(ticks(nanos)), 60_000_000_000L);
          default -> round(nanos, unitNanos(to.scale()));
        };
    LocalDateTime rounded = moment.plusNanos(roundedNanos - nanos);
    if (kind.isLegacyDateTime()) {
      boolean fits =
          kind == TypeKind.DATETIME
              ? rounded.getYear() >= 1753 && inRange(rounded)
              : rounded.getYear() >= 1900 && !rounded.toLocalDate().isAfter(LAST_SMALL_DATE);
      return fits ? rounded : null;
    }
    if (!inRange(rounded)
        || (kind == TypeKind.TIME && rounded.getDayOfYear() != moment.getDayOfYear())) {
      // The type's last instant stands for one that would round past it.
      rounded = rounded.minusNanos(unitNanos(to.scale()));
    }
    return switch (kind) {
      case TIME -> rounded.toLocalTime();
      case DATETIME2 -> rounded;
      default ->
          inRange(rounded.minusSeconds(offset.getTotalSeconds())) ? rounded.atOffset(offset) : null;
    };
  }

  /** The moment as people see it: a datetime shows its tick in whole milliseconds. */
  public static LocalDateTime shown(Object value, SqlType type) {
    LocalDateTime moment = local(value);
    return type.kind() == TypeKind.DATETIME
        ? moment.withNano((int) round(moment.get(ChronoField.NANO_OF_SECOND), 1_000_000))
        : moment;
  }

  private static boolean inRange(LocalDateTime moment) {
    return moment.getYear() >= 1 && moment.getYear() <= 9999;
  }

  static SqlError outOfRange(String source, SqlType to) {
    return new SqlError(
        242,
        16,
        3,
        "The conversion of a %s data type to a %s data type resulted in an out-of-range value."
            .formatted(source, to.kind().sqlName()));
  }

  /** The nanoseconds in the last digit of a type with this scale. */
  public static long unitNanos(int scale) {
    return UNIT_NANOS[scale];
  }

  static long ticks(long nanos) {
    return (nanos * 3 + 5_000_000) / 10_000_000;
  }

  static long nanosOfTicks(long ticks) {
    return (ticks * 100_000 + 1) / 3 * 100;
  }

  private static long round(long value, long unit) {
    return (value + unit / 2) / unit * unit;
  }

  /** A datetime as a number: days since 1900. */
  static BigDecimal days(LocalDateTime moment) {
    long ticks =
        ChronoUnit.DAYS.between(BASE_DATE, moment.toLocalDate()) * TICKS_PER_DAY
            + ticks(moment.toLocalTime().toNanoOfDay());
    return BigDecimal.valueOf(ticks)
        .divide(BigDecimal.valueOf(TICKS_PER_DAY), MathContext.DECIMAL128);
  }

  static LocalDateTime ofDays(BigDecimal days) {
    if (Math.abs(days.doubleValue()) > 4_000_000) {
      throw Numbers.overflow("expression", SqlType.DATETIME);
    }
    long ticks =
        days.multiply(BigDecimal.valueOf(TICKS_PER_DAY))
            .setScale(0, RoundingMode.HALF_UP)
            .longValue();
    return BASE_DATE
        .plusDays(Math.floorDiv(ticks, TICKS_PER_DAY))
        .atStartOfDay()
        .plusNanos(nanosOfTicks(Math.floorMod(ticks, TICKS_PER_DAY)));
  }
}
