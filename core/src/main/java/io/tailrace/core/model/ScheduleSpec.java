package io.tailrace.core.model;

import java.time.Duration;
import java.time.ZoneId;

/** When {@code serve} starts updates. */
public sealed interface ScheduleSpec {
  ScheduleSpec DEFAULT = new Every(Duration.ofMinutes(60));

  record Every(Duration interval) implements ScheduleSpec {}

  record Cron(String quartzExpression, ZoneId zone) implements ScheduleSpec {}

  record Continuous() implements ScheduleSpec {}

  /** A job whose {@code pause_status} is {@code PAUSED}: only manual triggers start updates. */
  record Paused() implements ScheduleSpec {}
}
