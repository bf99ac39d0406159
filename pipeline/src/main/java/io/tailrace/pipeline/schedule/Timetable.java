package io.tailrace.pipeline.schedule;

import io.tailrace.core.model.ScheduleSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** When a schedule's triggers fire. */
interface Timetable {
  /** The first trigger later than that moment; empty if there is none. */
  Optional<Instant> after(Instant moment);

  /** The triggers of a schedule that is served from {@code start} on. */
  static Timetable of(ScheduleSpec schedule, Instant start) {
    if (schedule instanceof ScheduleSpec.Cron cron) {
      return new CronTimes(cron.quartzExpression(), cron.zone())::after;
    }
    if (schedule instanceof ScheduleSpec.Every every) {
      // Counted from the start, so that the time which updates take does not make triggers drift.
      Duration interval = every.interval();
      return moment -> {
        long passed = Duration.between(start, moment).dividedBy(interval);
        Instant trigger = start.plus(interval.multipliedBy(passed));
        return Optional.of(trigger.isAfter(moment) ? trigger : trigger.plus(interval));
      };
    }
    return moment -> Optional.empty();
  }
}
