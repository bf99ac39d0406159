package io.tailrace.spark.source;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.util.CollectionAccumulator;

/** The source's entry in a query's progress. */
final class StreamMetrics {
  private final CollectionAccumulator<long[]> reports;
  private Optional<StreamPosition> position = Optional.empty();

  StreamMetrics(SparkContext spark) {
    reports = spark.collectionAccumulator();
  }

  CollectionAccumulator<long[]> reports() {
    return reports;
  }

  void nextBatch() {
    reports.reset();
  }

  /** The capture lag is the poll's, so that it also grows while no batch runs. */
  Map<String, String> progress(Optional<Duration> captureLag) {
    Collection<TaskReport> tasks =
        reports.value().stream()
            .map(TaskReport::of)
            .collect(
                Collectors.toMap(TaskReport::partition, report -> report, (first, again) -> again))
            .values();
    position =
        tasks.stream()
            .map(TaskReport::position)
            .filter(Objects::nonNull)
            .findAny()
            .or(() -> position);
    Map<String, String> metrics = new LinkedHashMap<>();
    metrics.put("rows", Long.toString(tasks.stream().mapToLong(TaskReport::rows).sum()));
    metrics.put("bytes", Long.toString(tasks.stream().mapToLong(TaskReport::sizeBytes).sum()));
    metrics.put("partitions", Integer.toString(tasks.size()));
    metrics.put(
        "readSeconds",
        seconds(tasks.stream().map(TaskReport::readTime).reduce(Duration.ZERO, Duration::plus)));
    captureLag.ifPresent(lag -> metrics.put("captureLagSeconds", seconds(lag)));
    position
        .map(StreamPosition::ingestionLag)
        .ifPresent(lag -> metrics.put("ingestionLagSeconds", seconds(lag)));
    position
        .map(StreamPosition::headroom)
        .ifPresent(time -> metrics.put("retentionHeadroomSeconds", seconds(time)));
    return metrics;
  }

  private static String seconds(Duration time) {
    return BigDecimal.valueOf(time.toMillis(), 3).toPlainString();
  }
}
