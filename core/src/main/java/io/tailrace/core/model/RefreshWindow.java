package io.tailrace.core.model;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Set;

/** The hour, on some days of the week, in which a full refresh may start. */
public record RefreshWindow(int startHour, Set<DayOfWeek> days, ZoneId zone) {
  public boolean isOpen(Instant now) {
    ZonedDateTime local = now.atZone(zone);
    // Resolved through the zone, so that an hour which a clock change skips opens an hour later.
    ZonedDateTime opening = local.toLocalDate().atTime(startHour, 0).atZone(zone);
    return days.contains(local.getDayOfWeek())
        && !local.isBefore(opening)
        && local.isBefore(opening.plusHours(1));
  }
}
