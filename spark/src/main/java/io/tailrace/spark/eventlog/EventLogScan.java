package io.tailrace.spark.eventlog;

import io.tailrace.core.rows.Values;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.EventTable;
import io.tailrace.spark.executor.Prefetch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Reads an event log as it is when the query runs, in one task. */
record EventLogScan(Storage storage, String folder)
    implements Scan, Batch, InputPartition, PartitionReaderFactory {
  private static final int ROWS_AT_ONCE = 256;

  @Override
  public StructType readSchema() {
    return StructType.fromDDL(
        "id STRING, sequence BIGINT, timestamp TIMESTAMP_LTZ, level STRING, event_type STRING, message STRING,"
            + " origin STRUCT<pipeline_id: STRING, update_id: STRING, flow_name: STRING>, error STRING, details STRING");
  }

  @Override
  public String description() {
    return storage.location(folder);
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return new InputPartition[] {this};
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return this;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    Prefetch<List<InternalRow>> batches = new Prefetch<>((to, cancellation) -> read(to));
    return new PartitionReader<>() {
      private final Deque<InternalRow> rows = new ArrayDeque<>();

      @Override
      public boolean next() {
        rows.poll();
        if (rows.isEmpty()) {
          batches.next().ifPresent(rows::addAll);
        }
        return !rows.isEmpty();
      }

      @Override
      public InternalRow get() {
        return rows.element();
      }

      @Override
      public void close() {
        batches.close();
      }
    };
  }

  @Override
  public String toString() {
    return description();
  }

  private void read(Consumer<List<InternalRow>> to) {
    List<InternalRow> rows = new ArrayList<>();
    new EventTable(storage, folder)
        .read(
            event -> {
              rows.add(
                  row(
                      event.id(),
                      event.sequence(),
                      Values.micros(event.timestamp()),
                      event.level().name(),
                      event.eventType(),
                      event.message(),
                      row(event.pipelineId(), event.updateId(), event.flowName()),
                      event.error(),
                      event.details()));
              if (rows.size() == ROWS_AT_ONCE) {
                to.accept(List.copyOf(rows));
                rows.clear();
              }
            });
    to.accept(rows);
  }

  private static InternalRow row(@Nullable Object... values) {
    return new GenericInternalRow(
        Stream.of(values)
            .map(value -> value instanceof String text ? UTF8String.fromString(text) : value)
            .toArray());
  }
}
