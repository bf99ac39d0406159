package io.tailrace.spark.source;

import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one task has read.
 *
 * @param partition tells a second run of a task from another task
 * @param readTime without the time that the reader waited for Spark
 */
record TaskReport(
    int partition,
    long rows,
    long sizeBytes,
    Duration readTime,
    @Nullable StreamPosition position) {
  private static final long UNKNOWN = Long.MIN_VALUE;

  /** For the way to the driver, which reads task results without the jars that a session added. */
  long[] toNumbers() {
    Stream<@Nullable Duration> times =
        position == null
            ? Stream.of(readTime)
            : Stream.of(readTime, position.ingestionLag(), position.headroom());
    return LongStream.concat(
            LongStream.of(partition, rows, sizeBytes),
            times.mapToLong(time -> time == null ? UNKNOWN : time.toMillis()))
        .toArray();
  }

  static TaskReport of(long[] numbers) {
    return new TaskReport(
        (int) numbers[0],
        numbers[1],
        numbers[2],
        Duration.ofMillis(numbers[3]),
        numbers.length == 4 ? null : new StreamPosition(null, time(numbers[4]), time(numbers[5])));
  }

  private static @Nullable Duration time(long millis) {
    return millis == UNKNOWN ? null : Duration.ofMillis(millis);
  }
}
