package io.tailrace.pipeline.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import java.util.Set;

/**
 * The moments that a Quartz expression names in a zone.
 *
 * <p>When clocks change, an expression that names hours keeps to the wall clock: a skipped time
 * fires as the clocks jump, and a repeated time fires once. One that fires in every hour keeps its
 * rhythm through both changes.
 */
public final class CronTimes {
  private static final Set<String> EVERY_HOUR = Set.of("*", "*/1", "0/1", "0-23");

  private final ExecutionTime times;
  private final ZoneId zone;
  private final boolean everyHour;

  /**
   * Reads the expression.
   *
   * @throws IllegalArgumentException with the fault in it
   */
  public CronTimes(String quartzExpression, ZoneId zone) {
    String[] fields = quartzExpression.strip().split("\\s+", -1);
    if (fields.length < 6 || fields.length > 7) {
      throw new IllegalArgumentException(
          "it has %d fields, and Quartz has 6 or 7, starting with seconds"
              .formatted(fields.length));
    }
    if (fields[3].equals("?") == fields[5].equals("?")) {
      throw new IllegalArgumentException(
          "exactly one of the day of the month and the day of the week must be ?");
    }
    CronParser parser =
        new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.QUARTZ));
    this.times = ExecutionTime.forCron(parser.parse(String.join(" ", fields)));
    this.zone = zone;
    this.everyHour = EVERY_HOUR.contains(fields[2]);
  }

  /** The first moment after that one; empty if there is none. */
  public Optional<Instant> after(Instant moment) {
    Instant from = moment.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    // Each turn searches one stretch in which the zone's offset stays the same.
    while (true) {
      ZoneOffset offset = zone.getRules().getOffset(from);
      Optional<LocalDateTime> match = firstFrom(LocalDateTime.ofInstant(from, offset));
      if (match.isEmpty()) {
        return Optional.empty();
      }
      LocalDateTime local = match.get();
      ZoneOffsetTransition next = zone.getRules().nextTransition(from.minusSeconds(1));
      if (next != null && next.getInstant().equals(from)) {
        if (skips(next)) {
          return Optional.of(from);
        }
        next = zone.getRules().nextTransition(from);
      }
      if (next != null && !local.toInstant(offset).isBefore(next.getInstant())) {
        from = next.getInstant();
        continue;
      }
      ZoneOffsetTransition repeat = zone.getRules().getTransition(local);
      if (everyHour || repeat == null || offset.equals(repeat.getOffsetBefore())) {
        return Optional.of(local.toInstant(offset));
      }
      from = repeat.getDateTimeBefore().toInstant(offset);
    }
  }

  private boolean skips(ZoneOffsetTransition change) {
    return !everyHour
        && change.isGap()
        && firstFrom(change.getDateTimeBefore())
            .filter(local -> local.isBefore(change.getDateTimeAfter()))
            .isPresent();
  }

  /** The library is asked in UTC, so that it only matches fields and never sees a clock change. */
  private Optional<LocalDateTime> firstFrom(LocalDateTime local) {
    return times
        .nextExecution(local.minusSeconds(1).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime);
  }
}
