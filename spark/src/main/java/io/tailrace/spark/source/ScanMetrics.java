package io.tailrace.spark.source;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** The figures on a scan in Spark's SQL tab. Spark makes each class anew by its name. */
public final class ScanMetrics {
  private ScanMetrics() {}

  /** A sum over the tasks. Only one task of a batch reports the position. */
  public abstract static class Sum extends CustomSumMetric {
    private final String name;
    private final String description;

    Sum(String name, String description) {
      this.name = name;
      this.description = description;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }

    CustomTaskMetric at(long value) {
      return new Value(name, Math.max(0, value));
    }
  }

  public static final class Bytes extends Sum {
    public Bytes() {
      super("sourceBytes", "bytes read");
    }
  }

  public static final class ReadTime extends Sum {
    public ReadTime() {
      super("readMillis", "read time (ms)");
    }
  }

  public static final class CaptureLag extends Sum {
    public CaptureLag() {
      super("captureLagSeconds", "capture lag (s)");
    }
  }

  public static final class IngestionLag extends Sum {
    public IngestionLag() {
      super("ingestionLagSeconds", "ingestion lag (s)");
    }
  }

  public static final class Headroom extends Sum {
    public Headroom() {
      super("retentionHeadroomSeconds", "retention headroom (s)");
    }
  }

  private record Value(String name, long value) implements CustomTaskMetric {}

  static CustomMetric[] ofSnapshot() {
    return new CustomMetric[] {new Bytes(), new ReadTime()};
  }

  static CustomMetric[] ofChanges() {
    return new CustomMetric[] {
      new Bytes(), new ReadTime(), new CaptureLag(), new IngestionLag(), new Headroom()
    };
  }

  static CustomTaskMetric[] values(TaskReport report) {
    Optional<StreamPosition> position = Optional.ofNullable(report.position());
    return Stream.of(
            Optional.of(new Bytes().at(report.sizeBytes())),
            Optional.of(new ReadTime().at(report.readTime().toMillis())),
            position
                .map(StreamPosition::captureLag)
                .map(lag -> new CaptureLag().at(lag.toSeconds())),
            position
                .map(StreamPosition::ingestionLag)
                .map(lag -> new IngestionLag().at(lag.toSeconds())),
            position.map(StreamPosition::headroom).map(time -> new Headroom().at(time.toSeconds())))
        .flatMap(Optional::stream)
        .toArray(CustomTaskMetric[]::new);
  }
}
