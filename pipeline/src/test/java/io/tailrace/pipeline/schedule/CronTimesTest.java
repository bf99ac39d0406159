package io.tailrace.pipeline.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CronTimesTest {
  private static List<String> fires(String expression, String after, int count) {
    ZoneId zone = ZoneId.of("America/New_York");
    CronTimes times = new CronTimes(expression, zone);
    return Stream.iterate(
            OffsetDateTime.parse(after).toInstant(), last -> times.after(last).orElseThrow())
        .skip(1)
        .limit(count)
        .map(time -> time.atZone(zone).toOffsetDateTime().toString())
        .toList();
  }

  @Test
  void firesASkippedTimeAsTheClocksJump() {
    assertThat(fires("0 30 2 * * ?", "2027-03-13T00:00-05:00", 3))
        .containsExactly(
            "2027-03-13T02:30-05:00", "2027-03-14T03:00-04:00", "2027-03-15T02:30-04:00");
  }

  @Test
  void firesARepeatedTimeOnce() {
    assertThat(fires("0 30 1 * * ?", "2027-11-07T00:00-04:00", 2))
        .containsExactly("2027-11-07T01:30-04:00", "2027-11-08T01:30-05:00");
  }

  @Test
  void keepsAnHourlyRhythmThroughBothChanges() {
    assertThat(fires("0 20 * * * ?", "2027-03-14T01:00-05:00", 2))
        .containsExactly("2027-03-14T01:20-05:00", "2027-03-14T03:20-04:00");
    assertThat(fires("0 0 * * * ?", "2027-11-07T00:30-04:00", 3))
        .containsExactly(
            "2027-11-07T01:00-04:00", "2027-11-07T01:00-05:00", "2027-11-07T02:00-05:00");
  }

  @Test
  void readsLastDaysStepsAndDayNames() {
    assertThat(fires("0 0 6 L * ?", "2028-02-01T00:00-05:00", 2))
        .containsExactly("2028-02-29T06:00-05:00", "2028-03-31T06:00-04:00");
    assertThat(fires("0 0/30 9 ? * mon-fri", "2027-01-01T09:00:00.5-05:00", 2))
        .containsExactly("2027-01-01T09:30-05:00", "2027-01-04T09:00-05:00");
    assertThat(fires("*/2 * * * * ?", "2027-01-01T09:00:57.5-05:00", 2))
        .containsExactly("2027-01-01T09:00:58-05:00", "2027-01-01T09:01-05:00");
  }

  @Test
  void endsWithItsLastYear() {
    assertThat(
            new CronTimes("0 0 0 1 1 ? 2020", ZoneOffset.UTC)
                .after(Instant.parse("2027-01-01T00:00:00Z")))
        .isEmpty();
  }
}
