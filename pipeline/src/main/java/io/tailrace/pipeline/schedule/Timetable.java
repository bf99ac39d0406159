package io.tailrace.pipeline.schedule;

import io.tailrace.core.model.ScheduleSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** When a schedule's triggers fire. */
public interface Timetable {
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

  /**
   * The longest time between triggers in the next two months, to within an hour; empty if they do
   * not repeat.
   */
  static Optional<Duration> longestPause(ScheduleSpec schedule, Instant now) {
    Timetable timetable = of(schedule, now);
    Instant moment = timetable.after(now).orElse(now);
    Instant end = moment.plus(Duration.ofDays(62));
    List<Duration> pauses = new ArrayList<>();
    for (Optional<Instant> next = timetable.after(moment);
        next.isPresent() && moment.isBefore(end);
        next = timetable.after(moment)) {
      pauses.add(Duration.between(moment, next.get()));
      moment = Collections.max(List.of(next.get(), moment.plus(Duration.ofHours(1))));
    }
    return pauses.stream().max(Comparator.naturalOrder());
  }
}
