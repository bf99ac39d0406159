package io.tailrace.spark.source;

import io.tailrace.core.rows.Vector;
import io.tailrace.spark.executor.Prefetch;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives a task its partition's rows in the query's schema, and measures the read. */
final class ColumnarReader implements PartitionReader<ColumnarBatch> {
  private final StructType schema;
  private final Consumer<TaskReport> onEnd;
  private final Prefetch<NamedColumns> batches;
  private ColumnarBatch current = new ColumnarBatch(new ColumnVector[0], 0);
  private boolean ended;

  /** Written by the reading thread alone. */
  private volatile TaskReport report;

  private long readingSince = System.nanoTime();

  ColumnarReader(SourcePartition partition, StructType schema, Consumer<TaskReport> onEnd) {
    this.schema = schema;
    this.onEnd = onEnd;
    this.report = new TaskReport(TaskContext.getPartitionId(), 0, 0, Duration.ZERO, null);
    this.batches =
        new Prefetch<>(
            (to, cancellation) -> {
              Optional<StreamPosition> position =
                  partition.read(
                      rows -> {
                        count(rows.rowCount(), rows.sizeBytes(), null);
                        to.accept(rows);
                        readingSince = System.nanoTime();
                      },
                      cancellation);
              count(0, 0, position.orElse(null));
            });
  }

  @Override
  public boolean next() {
    Optional<NamedColumns> rows = batches.next();
    if (rows.isPresent()) {
      current =
          new ColumnarBatch(
              Stream.of(schema.fields())
                  .map(field -> column(field, rows.get()))
                  .toArray(ColumnVector[]::new),
              rows.get().rowCount());
    } else if (!ended) {
      ended = true;
      onEnd.accept(report);
    }
    return rows.isPresent();
  }

  @Override
  public ColumnarBatch get() {
    return current;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ScanMetrics.values(report);
  }

  @Override
  public void close() {
    batches.close();
  }

  private void count(long rows, long sizeBytes, @Nullable StreamPosition position) {
    TaskReport before = report;
    report =
        new TaskReport(
            before.partition(),
            before.rows() + rows,
            before.sizeBytes() + sizeBytes,
            before.readTime().plusNanos(System.nanoTime() - readingSince),
            position);
  }

  private static ColumnVector column(StructField field, NamedColumns rows) {
    Vector values = rows.columns().get(field.name());
    if (values == null) {
      return CastColumn.nulls(field.dataType(), rows.rowCount());
    }
    // A commit time in UTC is the same number with and without a zone.
    return SparkTypes.of(values.type()).equals(field.dataType())
            || field.name().equals(Metadata.COMMIT_TS.columnName())
        ? new VectorColumn(field.dataType(), values)
        : CastColumn.of(field, values);
  }
}
