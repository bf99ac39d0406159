package io.tailrace.sqlserver;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Selects and decodes a layout's columns. Snapshots and changes share it, so that a value comes out
 * the same through both. The table must have the alias {@code c}.
 */
final class ColumnReaders {
  private final List<StoredColumn> columns;

  /** For each column its decoder, or null if it is not read and so is always null. */
  private final @Nullable ColumnCodec[] codecs;

  private ColumnReaders(List<StoredColumn> columns, Predicate<StoredColumn> isRead) {
    this.columns = columns;
    this.codecs = new ColumnCodec[columns.size()];
    for (int i = 0; i < codecs.length; i++) {
      codecs[i] = isRead.test(columns.get(i)) ? ColumnCodec.of(columns.get(i)) : null;
    }
  }

  static ColumnReaders ofChanges(List<StoredColumn> columns) {
    return new ColumnReaders(columns, column -> column.status() != StoredColumn.Status.RETIRED);
  }

  static ColumnReaders ofSnapshot(List<StoredColumn> columns) {
    return new ColumnReaders(columns, StoredColumn::isLive);
  }

  List<String> expressions() {
    return Arrays.stream(codecs).filter(Objects::nonNull).map(ColumnCodec::expression).toList();
  }

  boolean[] all() {
    boolean[] all = new boolean[codecs.length];
    Arrays.fill(all, true);
    return all;
  }

  /** A change table takes a new type before the DDL history may show it, older rows included. */
  void requireTypes(ResultSetMetaData result, int firstColumn) throws SQLException {
    int position = firstColumn;
    for (int i = 0; i < codecs.length; i++) {
      ColumnCodec codec = codecs[i];
      if (codec == null) {
        continue;
      }
      if (codec.keepsType() && !hasType(result, position, columns.get(i).sourceType())) {
        throw new SourceChanged(
            "column %s is no longer %s"
                .formatted(columns.get(i).sourceName(), columns.get(i).sourceType()));
      }
      position++;
    }
  }

  /** Adds the result's row to the batch's first columns, with null for those not wanted. */
  void read(ResultSet result, int firstColumn, boolean[] wanted, ColumnBatch batch)
      throws SQLException {
    int position = firstColumn;
    for (int i = 0; i < codecs.length; i++) {
      ColumnCodec codec = codecs[i];
      if (codec != null && wanted[i]) {
        codec.decoder().decode(result, position, batch.column(i));
      } else {
        batch.column(i).addNull();
      }
      position += codec == null ? 0 : 1;
    }
  }

  private static boolean hasType(ResultSetMetaData result, int position, SourceType expected)
      throws SQLException {
    String name = result.getColumnTypeName(position);
    return switch (expected.name()) {
      case "decimal", "numeric" ->
          (name.equals("decimal") || name.equals("numeric"))
              && result.getPrecision(position) == expected.precision()
              && result.getScale(position) == expected.scale();
      case "time", "datetime2" ->
          name.equals(expected.name()) && result.getScale(position) == expected.scale();
      case "binary" -> name.equals("binary") || name.equals("timestamp");
      default -> name.equals(expected.name());
    };
  }
}
