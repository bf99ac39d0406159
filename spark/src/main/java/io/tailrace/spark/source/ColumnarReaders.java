package io.tailrace.spark.source;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Opens the partitions of both formats.
 *
 * @param reports carries what a stream's tasks have read to its progress
 */
record ColumnarReaders(StructType schema, @Nullable CollectionAccumulator<long[]> reports)
    implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new ColumnarReader(
        (SourcePartition) partition,
        schema,
        report -> {
          if (reports != null) {
            reports.add(report.toNumbers());
          }
        });
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("The scan is always columnar.");
  }
}
