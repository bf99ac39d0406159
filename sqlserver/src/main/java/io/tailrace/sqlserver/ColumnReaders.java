package io.tailrace.sqlserver;

import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

  /** For each column, whether its length comes before it. */
  private final boolean[] large;

  private ColumnReaders(List<StoredColumn> columns, Predicate<StoredColumn> isRead) {
    this.columns = columns;
    this.codecs = new ColumnCodec[columns.size()];
    this.large = new boolean[columns.size()];
    for (int i = 0; i < codecs.length; i++) {
      large[i] = columns.get(i).sourceType().isLarge();
      codecs[i] = isRead.test(columns.get(i)) ? ColumnCodec.of(columns.get(i)) : null;
    }
  }

  static ColumnReaders ofChanges(List<StoredColumn> columns) {
    return new ColumnReaders(columns, StoredColumn::isRead);
  }

  static ColumnReaders ofSnapshot(List<StoredColumn> columns) {
    return new ColumnReaders(columns, StoredColumn::isLive);
  }

  List<String> expressions() {
    List<String> expressions = new ArrayList<>();
    for (int i = 0; i < codecs.length; i++) {
      ColumnCodec codec = codecs[i];
      if (codec != null) {
        if (large[i]) {
          expressions.add(ColumnCodec.length(columns.get(i)));
        }
        expressions.add(codec.expression());
      }
    }
    return expressions;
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
      position += large[i] ? 1 : 0;
      if (codec.keepsType() && !hasType(result, position, columns.get(i).sourceType())) {
        throw new SchemaDrift(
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
      if (codec == null) {
        batch.column(i).addNull();
        continue;
      }
      long lengthBytes = large[i] ? result.getLong(position++) : 0;
      // Also for a value that is not wanted: the driver buffers what it skips.
      LargeValues.awaitRoom(lengthBytes);
      if (wanted[i]) {
        codec.decode(result, position, lengthBytes, batch.column(i));
      } else {
        batch.column(i).addNull();
      }
      position++;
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
      case "binary", "varbinary" -> name.equals(expected.name()) || name.equals("timestamp");
      case "int", "bigint" ->
          name.equals(expected.name())
              || expected.holdsWholeNumbers(
                  new SourceType(
                      name, 0, result.getPrecision(position), result.getScale(position)));
      default -> name.equals(expected.name());
    };
  }
}
