package io.tailrace.spark.source;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The format {@code mssql_cdc}: one table's change rows, as a stream. */
public final class ChangesFormat extends Format {
  @Override
  public String shortName() {
    return "mssql_cdc";
  }

  @Override
  Table table(LoadedTable loaded) {
    return new ChangesTable(loaded);
  }

  private static final class ChangesTable implements SupportsRead {
    private final LoadedTable table;

    ChangesTable(LoadedTable table) {
      this.table = table;
    }

    @Override
    public String name() {
      return "mssql_cdc(%s)".formatted(table.options().captureInstance());
    }

    @Override
    @SuppressWarnings("deprecation") // Its successor is derived from it.
    public StructType schema() {
      return table.schema().struct(table.options().includeCommandId());
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.MICRO_BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return () ->
          new Scan() {
            @Override
            public StructType readSchema() {
              return schema();
            }

            @Override
            public String description() {
              return name();
            }

            @Override
            public MicroBatchStream toMicroBatchStream(String checkpointFolder) {
              return new ChangeStream(table, schema(), checkpointFolder);
            }

            @Override
            public ColumnarSupportMode columnarSupportMode() {
              return ColumnarSupportMode.SUPPORTED;
            }

            @Override
            public CustomMetric[] supportedCustomMetrics() {
              return ScanMetrics.ofChanges();
            }
          };
    }

    @Override
    public String toString() {
      return name();
    }
  }
}
