package io.tailrace.simulator.function;

import static io.tailrace.simulator.function.Call.TEXT;
import static io.tailrace.simulator.value.SqlType.INT;

import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Temporals;
import io.tailrace.simulator.value.TypeKind;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.TextStyle;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The date and time functions that do not read the clock. */
final class DateFunctions {
  private static final Pattern OFFSET = Pattern.compile("([+-])(\\d\\d):([0-5]\\d)");

  private DateFunctions() {}

  static void register(Registry registry) {
    registry.add("DATEADD", 3, DateFunctions::add);
    registry.add("DATEDIFF", 3, call -> difference(call, INT));
    registry.add("DATEDIFF_BIG", 3, call -> difference(call, SqlType.BIGINT));
    registry.add("DATEPART", 2, call -> part(call, DatePart.of(call)));
    registry.add("YEAR", 1, call -> part(call, DatePart.YEAR));
    registry.add("MONTH", 1, call -> part(call, DatePart.MONTH));
    registry.add("DAY", 1, call -> part(call, DatePart.DAY));
    registry.add("DATENAME", 2, DateFunctions::name);
    registry.add("DATETRUNC", 2, DateFunctions::truncate);
    registry.add(
        "EOMONTH",
        1,
        2,
        call ->
            call.strict(
                SqlType.DATE,
                List.of(SqlType.DATE, INT),
                in -> {
                  LocalDate month =
                      ((LocalDate) in.get(0)).plusMonths(in.count() > 1 ? in.integer(1) : 0);
                  return fit(
                      month.withDayOfMonth(month.lengthOfMonth()).atStartOfDay(),
                      ZoneOffset.UTC,
                      SqlType.DATE);
                }));
    registry.add("SWITCHOFFSET", 2, call -> withOffset(call, true));
    registry.add("TODATETIMEOFFSET", 2, call -> withOffset(call, false));
    registry.add("DATEFROMPARTS", 3, call -> fromParts(call, SqlType.DATE));
    registry.add("SMALLDATETIMEFROMPARTS", 5, call -> fromParts(call, SqlType.SMALLDATETIME));
    registry.add("DATETIMEFROMPARTS", 7, call -> fromParts(call, SqlType.DATETIME));
    registry.add("TIMEFROMPARTS", 5, call -> fromParts(call, scaled(call, TypeKind.TIME)));
    registry.add(
        "DATETIME2FROMPARTS", 8, call -> fromParts(call, scaled(call, TypeKind.DATETIME2)));
    registry.add(
        "DATETIMEOFFSETFROMPARTS",
        10,
        call -> fromParts(call, scaled(call, TypeKind.DATETIMEOFFSET)));
  }

  /** A number counts as a datetime; text counts as the given type. */
  private static SqlType temporalType(Call call, int index, SqlType ofText) {
    return call.kind(index).isTemporal()
        ? call.type(index)
        : call.kind(index).isText() ? ofText : SqlType.DATETIME;
  }

  private static Scalar add(Call call) {
    DatePart part = DatePart.of(call);
    SqlType type = temporalType(call, 2, SqlType.DATETIME);
    boolean tooFine =
        type.kind().isLegacyDateTime()
            && (part == DatePart.MICROSECOND || part == DatePart.NANOSECOND);
    part.require(!tooFine && part != DatePart.TZOFFSET && part != DatePart.ISO_WEEK, call, type);
    return call.strict(
        type,
        List.of(TEXT, INT, type),
        in -> {
          try {
            LocalDateTime sum = part.add(Temporals.local(in.get(2)), in.integer(1));
            return fit(
                type.kind() == TypeKind.TIME ? Temporals.local(sum.toLocalTime()) : sum,
                Temporals.offset(in.get(2)),
                type);
          } catch (DateTimeException e) {
            throw overflow(type);
          }
        });
  }

  private static Object fit(LocalDateTime moment, ZoneOffset offset, SqlType type) {
    Object value = Temporals.fitOrNull(moment, offset, type);
    if (value == null) {
      throw overflow(type);
    }
    return value;
  }

  private static SqlError overflow(SqlType type) {
    return new SqlError(
        517, "Adding a value to a '" + type.kind().sqlName() + "' column caused an overflow.");
  }

  private static Scalar difference(Call call, SqlType result) {
    DatePart part = DatePart.of(call);
    SqlType any = SqlType.datetimeoffset(7);
    part.require(part != DatePart.TZOFFSET && part != DatePart.ISO_WEEK, call, any);
    return call.strict(
        result,
        List.of(TEXT, temporalType(call, 1, any), temporalType(call, 2, any)),
        in -> {
          try {
            long count =
                part.boundaries(utc(in.get(1), call.type(1)), utc(in.get(2), call.type(2)));
            return Numbers.integer(result.equals(INT) ? Math.toIntExact(count) : count, result);
          } catch (ArithmeticException e) {
            throw new SqlError(
                535,
                "The "
                    + call.name()
                    + " function resulted in an overflow. The number of dateparts separating two date/time instances is too large.");
          }
        });
  }

  private static LocalDateTime utc(Object value, SqlType type) {
    return Temporals.shown(value, type).minusSeconds(Temporals.offset(value).getTotalSeconds());
  }

  /** The date is the last argument. */
  private static Scalar part(Call call, DatePart part) {
    int last = call.count() - 1;
    SqlType type = temporalType(call, last, SqlType.datetimeoffset(7));
    part.require(true, call, type);
    return call.strict(
        INT,
        last == 0 ? List.of(type) : List.of(TEXT, type),
        in -> part.read(Temporals.shown(in.get(last), type), Temporals.offset(in.get(last))));
  }

  private static Scalar name(Call call) {
    DatePart part = DatePart.of(call);
    SqlType type = temporalType(call, 1, SqlType.datetimeoffset(7));
    part.require(true, call, type);
    return call.strict(
        SqlType.nvarchar(30),
        List.of(TEXT, type),
        in -> {
          LocalDateTime moment = Temporals.shown(in.get(1), type);
          ZoneOffset offset = Temporals.offset(in.get(1));
          return switch (part) {
            case MONTH -> moment.getMonth().getDisplayName(TextStyle.FULL, Locale.US);
            case WEEKDAY -> moment.getDayOfWeek().getDisplayName(TextStyle.FULL, Locale.US);
            case TZOFFSET -> offset.getId().replace("Z", "+00:00");
            default -> Integer.toString(part.read(moment, offset));
          };
        });
  }

  private static Scalar truncate(Call call) {
    DatePart part = DatePart.of(call);
    SqlType type = temporalType(call, 1, SqlType.datetime2(7));
    part.require(
        part != DatePart.TZOFFSET && part != DatePart.WEEKDAY && part != DatePart.NANOSECOND,
        call,
        type);
    return call.strict(
        type,
        List.of(TEXT, type),
        in ->
            fit(
                part.truncate(Temporals.shown(in.get(1), type)),
                Temporals.offset(in.get(1)),
                type));
  }

  private static SqlType zonedType(Call call) {
    return SqlType.datetimeoffset(call.kind(0).isTemporal() ? call.type(0).scale() : 7);
  }

  private static Scalar withOffset(Call call, boolean sameInstant) {
    SqlType type = zonedType(call);
    return call.strict(
        type,
        List.of(type, call.kind(1).isText() ? TEXT : INT),
        in -> {
          OffsetDateTime value = (OffsetDateTime) in.get(0);
          ZoneOffset offset = offset(in.get(1), call);
          return zoned(
              sameInstant ? value.withOffsetSameInstant(offset) : value.withOffsetSameLocal(offset),
              type,
              call);
        });
  }

  private static Object zoned(OffsetDateTime value, SqlType type, Call call) {
    Object fitted = Temporals.fitOrNull(value.toLocalDateTime(), value.getOffset(), type);
    if (fitted == null) {
      throw new SqlError(
          9813,
          "The timezone provided to builtin function "
              + call.name()
              + " would cause the datetimeoffset to overflow the range of valid date range in either UTC or local time.");
    }
    return fitted;
  }

  private static ZoneOffset offset(Object given, Call call) {
    Matcher text = OFFSET.matcher(given.toString().strip());
    int minutes = given instanceof Integer number ? number : Integer.MAX_VALUE;
    if (text.matches()) {
      minutes =
          Integer.parseInt(text.group(1) + text.group(2)) * 60
              + Integer.parseInt(text.group(1) + text.group(3));
    }
    if (minutes < -14 * 60 || minutes > 14 * 60) {
      throw new SqlError(
          9812, "The timezone provided to builtin function " + call.name() + " is invalid.");
    }
    return ZoneOffset.ofTotalSeconds(minutes * 60);
  }

  /** A repeated local time gets the offset from before the change; a skipped one moves forward. */
  static Scalar atTimeZone(Call call) {
    TypeKind kind = call.kind(0);
    if (kind != TypeKind.NULL
        && (!kind.isTemporal() || kind == TypeKind.DATE || kind == TypeKind.TIME)) {
      throw call.invalidArgument(0);
    }
    SqlType type = zonedType(call);
    return call.strict(
        type,
        List.of(type, TEXT),
        in -> {
          OffsetDateTime value = (OffsetDateTime) in.get(0);
          ZoneId zone =
              WindowsZones.zone(in.text(1))
                  .orElseThrow(
                      () ->
                          new SqlError(
                              9820,
                              "The time zone parameter '"
                                  + in.text(1)
                                  + "' provided to AT TIME ZONE clause is invalid."));
          ZonedDateTime there =
              kind == TypeKind.DATETIMEOFFSET
                  ? value.atZoneSameInstant(zone)
                  : value.toLocalDateTime().atZone(zone);
          // Windows knows nothing of local mean time, whose offsets have seconds.
          ZoneOffset offset =
              ZoneOffset.ofTotalSeconds(there.getOffset().getTotalSeconds() / 60 * 60);
          return zoned(there.toOffsetDateTime().withOffsetSameInstant(offset), type, call);
        });
  }

  private static SqlType scaled(Call call, TypeKind kind) {
    int scale = call.constantOr(call.count() - 1, -1);
    if (scale < 0 || scale > 7) {
      throw new SqlError(
          10760,
          "Scale argument is not valid. Valid expressions for data type "
              + kind.sqlName()
              + " scale argument are integer constants and integer constant expressions.");
    }
    return SqlType.temporal(kind, scale);
  }

  private static Scalar fromParts(Call call, SqlType type) {
    Supplier<SqlError> invalid =
        () ->
            new SqlError(
                289,
                "Cannot construct data type "
                    + type.kind().sqlName()
                    + ", some of the arguments have values which are not valid.");
    int hour = type.kind() == TypeKind.TIME ? 0 : 3;
    return call.strict(
        type,
        List.of(INT),
        in -> {
          int[] parts = new int[10];
          Arrays.setAll(parts, i -> i < in.count() ? in.integer(i) : 0);
          try {
            LocalDate date =
                hour == 0 ? Temporals.BASE_DATE : LocalDate.of(parts[0], parts[1], parts[2]);
            LocalTime time =
                LocalTime.of(
                    parts[hour],
                    parts[hour + 1],
                    parts[hour + 2],
                    Math.toIntExact(parts[hour + 3] * Temporals.unitNanos(type.scale())));
            ZoneOffset offset =
                type.kind() == TypeKind.DATETIMEOFFSET
                    ? ZoneOffset.ofHoursMinutes(parts[7], parts[8])
                    : ZoneOffset.UTC;
            return Optional.ofNullable(Temporals.fitOrNull(date.atTime(time), offset, type))
                .orElseThrow(invalid);
          } catch (DateTimeException | ArithmeticException e) {
            throw invalid.get();
          }
        });
  }
}
