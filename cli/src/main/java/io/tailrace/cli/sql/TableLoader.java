package io.tailrace.cli.sql;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSnapshot;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;

/**
 * Makes one version of a Delta table readable in DuckDB. A file is read in place when its bytes say
 * all there is to know. The rest are copied in through the table reader.
 */
final class TableLoader {
  private static final Pattern GLOB = Pattern.compile("[*?\\[]");

  private final DuckDb database;
  private final Storage storage;
  private final Cancellation cancellation;
  private int copies;

  TableLoader(DuckDb database, Storage storage, Cancellation cancellation) {
    this.database = database;
    this.storage = storage;
    this.cancellation = cancellation;
  }

  /** Returns a query that gives the table's rows. */
  String load(String folder, DeltaSnapshot table) throws SQLException {
    List<Field> fields = table.schema().fields();
    boolean mapped =
        !table
            .schema()
            .properties()
            .getOrDefault("delta.columnMapping.mode", "none")
            .equals("none");
    String copy = "rows_" + copies++;
    List<String> inPlace = new ArrayList<>();
    try (DuckDBAppender rows = database.newCopy(copy, each(fields, "%s %s"))) {
      for (DataFile file : table.files()) {
        String location = storage.location(folder + "/" + file.path());
        if (!mapped && file.deletionVector() == null && isPlainPath(location)) {
          inPlace.add(DuckDb.text(location));
        } else {
          copy(folder, table, file, rows);
        }
      }
    }
    String copied = "FROM " + DuckDb.COPIES + "." + copy;
    if (inPlace.isEmpty()) {
      return copied;
    }
    // The copy has every column, so one that all the files lack reads as null.
    return """
        SELECT %s FROM (%s UNION ALL BY NAME FROM read_parquet(
          [%s], union_by_name = true, hive_partitioning = false, can_have_nan = true))\
        """
        .formatted(each(fields, "CAST(%1$s AS %2$s) AS %1$s"), copied, String.join(", ", inPlace));
  }

  private static boolean isPlainPath(String location) {
    return !location.contains("://") && !GLOB.matcher(location).find();
  }

  private static String each(List<Field> fields, String nameAndType) {
    return fields.stream()
        .map(field -> nameAndType.formatted(DuckDb.name(field.name()), typeName(field.type())))
        .collect(Collectors.joining(", "));
  }

  private static String typeName(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, INTEGER, FLOAT, DOUBLE, DECIMAL, DATE -> type.toString();
      case SHORT -> "smallint";
      case LONG -> "bigint";
      case STRING -> "varchar";
      case BINARY -> "blob";
      case TIMESTAMP_NTZ -> "timestamp";
      case TIMESTAMP -> "timestamptz";
    };
  }

  private void copy(String folder, DeltaSnapshot table, DataFile file, DuckDBAppender rows)
      throws SQLException {
    int width = table.schema().fields().size();
    List<Integer> columns = IntStream.range(0, width).boxed().toList();
    try (DataFileReader reader =
        DataFileReader.open(storage, folder, table.schema(), file, columns)) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        cancellation.check();
        for (int row = 0; row < batch.rowCount(); row++) {
          rows.beginRow();
          for (int column = 0; column < width; column++) {
            append(rows, batch.column(column), row);
          }
          rows.endRow();
        }
      }
    }
  }

  private static DuckDBAppender append(DuckDBAppender rows, Vector values, int row)
      throws SQLException {
    if (values.isNull(row)) {
      return rows.appendNull();
    }
    return switch (values.type().kind()) {
      case BOOLEAN -> rows.append(values.getLong(row) != 0);
      case SHORT -> rows.append((short) values.getLong(row));
      case INTEGER -> rows.append((int) values.getLong(row));
      case LONG -> rows.append(values.getLong(row));
      case FLOAT -> rows.append((float) Double.longBitsToDouble(values.getLong(row)));
      case DOUBLE -> rows.append(Double.longBitsToDouble(values.getLong(row)));
      case DECIMAL -> rows.append(Values.decimal(values, row));
      case STRING -> rows.append(Values.string(values, row));
      case BINARY -> rows.append(values.copyBytes(row));
      case DATE -> rows.appendEpochDays((int) values.getLong(row));
      case TIMESTAMP_NTZ, TIMESTAMP -> rows.appendEpochMicros(values.getLong(row));
    };
  }
}
