package io.tailrace.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.log.Json;
import io.tailrace.parquet.Leaf;
import io.tailrace.parquet.ParquetReader;
import io.tailrace.parquet.UnsupportedFileException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Reads the statistics of a checkpoint that holds them only as the struct {@code stats_parsed}. */
final class ParsedStatistics {
  private static final List<String> PER_COLUMN = List.of("minValues", "maxValues", "nullCount");

  private ParsedStatistics() {}

  /** As JSON text, by the paths of the data files. */
  static Map<String, String> read(Storage storage, String checkpoint, List<Leaf> columns) {
    try (SeekableByteChannel channel = storage.open(checkpoint)) {
      try {
        return read(channel, columns);
      } catch (UnsupportedFileException earlyTime) {
        return read(channel, List.of());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, String> read(SeekableByteChannel channel, List<Leaf> columns)
      throws IOException {
    List<Leaf> leaves = new ArrayList<>();
    leaves.add(new Leaf(List.of("add", "path"), 0, DataType.STRING));
    leaves.add(leaf("numRecords", List.of(), DataType.LONG));
    leaves.add(leaf("tightBounds", List.of(), DataType.BOOLEAN));
    for (Leaf column : columns) {
      for (String kind : PER_COLUMN) {
        leaves.add(
            leaf(kind, column.path(), kind.equals("nullCount") ? DataType.LONG : column.type()));
      }
    }
    long rowCount = ParquetReader.countRows(channel);
    ParquetReader reader =
        new ParquetReader(
            channel, leaves, false, notes -> RoaringBitmap.bitmapOfRange(0, rowCount));
    Map<String, String> statistics = new HashMap<>();
    for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
      for (int row = 0; row < batch.rowCount(); row++) {
        if (!batch.column(1).isNull(row)) {
          statistics.put(Values.string(batch.column(0), row), toJson(batch, row, columns));
        }
      }
    }
    return statistics;
  }

  private static String toJson(ColumnBatch batch, int row, List<Leaf> columns) {
    ObjectNode root = Json.object().put("numRecords", batch.column(1).getLong(row));
    if (!batch.column(2).isNull(row)) {
      root.put("tightBounds", batch.column(2).getLong(row) != 0);
    }
    int place = 3;
    for (Leaf column : columns) {
      Vector ends = new Vector(column.type(), 2);
      ends.add(batch.column(place++), row);
      ends.add(batch.column(place++), row);
      Vector nulls = batch.column(place++);
      if (ends.nullCount() == 0) {
        ColumnBounds bounds = new ColumnBounds(column.type());
        bounds.include(ends);
        FileStatistics.putBounds(root, column, bounds);
      }
      if (!nulls.isNull(row)) {
        FileStatistics.putNullCount(root, column, nulls.getLong(row));
      }
    }
    return Json.text(root);
  }

  private static Leaf leaf(String kind, List<String> column, DataType type) {
    return new Leaf(
        Stream.concat(Stream.of("add", "stats_parsed", kind), column.stream()).toList(), 0, type);
  }
}
