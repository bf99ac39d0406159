package io.tailrace.spark.source;

import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The format {@code mssql_cdc_snapshot}: one table's current rows, in the stream's schema. */
public final class SnapshotFormat extends Format {
  @Override
  public String shortName() {
    return "mssql_cdc_snapshot";
  }

  @Override
  Table table(LoadedTable loaded) {
    return new SnapshotTable(
        "mssql_cdc_snapshot(%s)".formatted(loaded.options().captureInstance()),
        new SnapshotPlanner(loaded));
  }

  private record SnapshotTable(String name, SnapshotPlanner planner) implements SupportsRead {
    @Override
    @SuppressWarnings("deprecation") // Its successor is derived from it.
    public StructType schema() {
      return planner.schema();
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return new SupportsPushDownRequiredColumns() {
        private StructType wanted = planner.schema();

        @Override
        public void pruneColumns(StructType required) {
          wanted = required;
        }

        @Override
        public Scan build() {
          return new SnapshotScan(name, planner, wanted);
        }
      };
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private record SnapshotScan(String description, SnapshotPlanner planner, StructType readSchema)
      implements Scan, Batch {
    @Override
    public Batch toBatch() {
      return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
      return planner
          .plan(Set.copyOf(List.of(readSchema.fieldNames())))
          .toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new ColumnarReaders(readSchema, null);
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
      return ColumnarSupportMode.SUPPORTED;
    }

    @Override
    public CustomMetric[] supportedCustomMetrics() {
      return ScanMetrics.ofSnapshot();
    }
  }
}
