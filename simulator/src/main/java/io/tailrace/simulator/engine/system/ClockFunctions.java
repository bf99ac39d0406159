package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.function.WindowsZones;
import io.tailrace.simulator.value.SqlType;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.function.Function;

/** The functions that read the server's clock and zone. */
final class ClockFunctions {
  private ClockFunctions() {}

  static Map<String, SystemFunction> functions() {
    SystemFunction local = clock(SqlType.DATETIME, now -> Server.dateTime(now.toLocalDateTime()));
    return Map.of(
        "GETDATE", local,
        "CURRENT_TIMESTAMP", local,
        "GETUTCDATE", clock(SqlType.DATETIME, now -> Server.dateTime(utc(now))),
        "SYSDATETIME", clock(SqlType.datetime2(7), ZonedDateTime::toLocalDateTime),
        "SYSUTCDATETIME", clock(SqlType.datetime2(7), ClockFunctions::utc),
        "SYSDATETIMEOFFSET", clock(SqlType.datetimeoffset(7), ZonedDateTime::toOffsetDateTime),
        "CURRENT_TIMEZONE_ID",
            clock(SqlType.varchar(256), now -> WindowsZones.nameOf(now.getZone())),
        "CURRENT_TIMEZONE", clock(SqlType.varchar(256), ClockFunctions::displayName));
  }

  static String offsetText(ZoneOffset offset) {
    return offset.getTotalSeconds() == 0 ? "+00:00" : offset.getId();
  }

  private static String displayName(ZonedDateTime now) {
    String name = WindowsZones.nameOf(now.getZone());
    ZoneOffset standard = now.getZone().getRules().getStandardOffset(now.toInstant());
    return name.equals("UTC")
        ? "(UTC) Coordinated Universal Time"
        : "(UTC" + offsetText(standard) + ") " + name;
  }

  private static LocalDateTime utc(ZonedDateTime time) {
    return time.withZoneSameInstant(ZoneOffset.UTC).toLocalDateTime();
  }

  private static SystemFunction clock(SqlType type, Function<ZonedDateTime, Object> read) {
    return new SystemFunction(
        type,
        "",
        (caller, values) -> {
          ZonedDateTime now = caller.server().now().atZone(caller.server().options().timeZone());
          return read.apply(now.minusNanos(now.getNano() % 100));
        });
  }
}
