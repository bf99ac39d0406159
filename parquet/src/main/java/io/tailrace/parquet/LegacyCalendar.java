package io.tailrace.parquet;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.Type;

/**
 * Spark 2, and later ones in their {@code LEGACY} mode, count the days before 1582-10-15 by the
 * Julian calendar. Only the footer tells such a file from one in Parquet's own calendar.
 */
final class LegacyCalendar {
  /** Without this entry, Spark 3 refuses to read an early date, or shifts it. */
  static final String SPARK_VERSION = "org.apache.spark.version";

  private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long MICROS_OF_1900 = LocalDate.of(1900, 1, 1).toEpochDay() * MICROS_PER_DAY;

  /** The epoch day of 1 March of the year 0, by the Julian calendar. */
  private static final long FIRST_MARCH = -719_470;

  private static final int DAYS_IN_FOUR_YEARS = 1461;

  /** Of the writer's session, if its zone has only ever had one. */
  private final Optional<ZoneOffset> offset;

  private LegacyCalendar(Optional<ZoneOffset> offset) {
    this.offset = offset;
  }

  /** Present if the column's values need {@link #correct}. */
  static Optional<LegacyCalendar> of(Map<String, String> notes, Type stored, DataType type) {
    String version = notes.get(SPARK_VERSION);
    if (version == null || !(type.equals(DataType.DATE) || type.equals(DataType.TIMESTAMP))) {
      return Optional.empty();
    }
    boolean legacy =
        stored == Type.INT96
            ? version.matches("([12]|3\\.0)\\..*")
                || notes.containsKey("org.apache.spark.legacyINT96")
            : version.matches("[12]\\..*") || notes.containsKey("org.apache.spark.legacyDateTime");
    return legacy
        ? Optional.of(
            new LegacyCalendar(fixedOffset(notes.getOrDefault("org.apache.spark.timeZone", ""))))
        : Optional.empty();
  }

  /** Changes the values, in place, into those that the writer was given. */
  void correct(Vector values) throws UnsupportedFileException {
    long[] held = values.longs();
    boolean dates = values.type().equals(DataType.DATE);
    for (int row = 0; row < values.size(); row++) {
      held[row] = dates ? day(held[row]) : time(held[row]);
    }
  }

  private long time(long micros) throws UnsupportedFileException {
    if (micros >= MICROS_OF_1900) {
      return micros;
    }
    if (offset.isEmpty()) {
      // Spark also shifts these by the zone's local mean time, from tables that differ by version.
      throw new UnsupportedFileException(
          "It holds a time before 1900 in Spark's legacy calendar",
          "spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite as CORRECTED");
    }
    long localDay =
        Math.floorDiv(micros + offset.get().getTotalSeconds() * 1_000_000L, MICROS_PER_DAY);
    return micros + (day(localDay) - localDay) * MICROS_PER_DAY;
  }

  /** The day whose Gregorian date reads as this day's Julian one. Years start in March here. */
  private static long day(long epochDay) {
    if (epochDay >= FIRST_GREGORIAN_DAY) {
      return epochDay;
    }
    long days = epochDay - FIRST_MARCH;
    long year = Math.floorDiv(4 * days + 3, DAYS_IN_FOUR_YEARS);
    long dayOfYear = days - Math.floorDiv(DAYS_IN_FOUR_YEARS * year, 4);
    return LocalDate.of(Math.toIntExact(year), 3, 1).toEpochDay() + dayOfYear;
  }

  private static Optional<ZoneOffset> fixedOffset(String zone) {
    try {
      return ZoneId.of(zone).normalized() instanceof ZoneOffset fixed
          ? Optional.of(fixed)
          : Optional.empty();
    } catch (DateTimeException unknown) {
      return Optional.empty();
    }
  }
}
