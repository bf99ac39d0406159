package io.tailrace.delta;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableChange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes and reads whole tables as lists of objects. */
final class Tables {
  static final String FOLDER = "dbo/my orders";
  static final List<Field> FIELDS =
      List.of(new Field("id", DataType.LONG), new Field("name", DataType.STRING));
  static final DeltaSchema PLAIN = DeltaSchema.of(Optional.empty(), FIELDS, Map.of());

  private Tables() {}

  static DeltaSchema format(String key, String value) {
    return DeltaSchema.of(Optional.empty(), FIELDS, Map.of(key, value));
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  static List<List<Object>> numbered(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> row(id, "name " + id)).toList();
  }

  static RowSet rowSet(long... indexes) {
    RowSet rows = new RowSet();
    Arrays.stream(indexes).forEach(rows::add);
    return rows;
  }

  static ColumnBatch batch(List<Field> fields, List<List<Object>> rows) {
    ColumnBatch batch = ColumnBatch.empty(fields.stream().map(Field::type).toList());
    for (List<Object> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        Values.add(batch.column(i), row.get(i));
      }
    }
    return batch;
  }

  static DataFile write(Storage storage, DeltaSchema format, List<List<Object>> rows) {
    try (DataFileWriter writer = DataFileWriter.create(storage, FOLDER, format)) {
      writer.write(batch(format.fields(), rows));
      return writer.finish();
    }
  }

  static TableChange adding(DeltaSchema format, String state, DataFile... files) {
    return new TableChange(format, List.of(files), List.of(), Map.of(), state, true, "WRITE");
  }

  static DeltaSnapshot commit(Storage storage, DeltaSnapshot base, TableChange change) {
    return DeltaSnapshot.commit(storage, FOLDER, Optional.ofNullable(base), change).orElseThrow();
  }

  static DeltaSnapshot append(
      Storage storage, DeltaSnapshot base, DeltaSchema format, List<List<Object>> rows) {
    return commit(storage, base, adding(format, "{}", write(storage, format, rows)));
  }

  static DeltaSnapshot replace(
      Storage storage, DeltaSnapshot base, DeltaSchema format, List<List<Object>> rows) {
    List<DataFile> added = List.of(write(storage, format, rows));
    return commit(
        storage, base, new TableChange(format, added, base.files(), Map.of(), "{}", true, "MERGE"));
  }

  static DeltaSnapshot hide(Storage storage, DeltaSnapshot base, Map<DataFile, RowSet> rows) {
    return commit(
        storage,
        base,
        new TableChange(base.schema(), List.of(), List.of(), rows, "{}", true, "MERGE"));
  }

  static DeltaSnapshot open(Storage storage) {
    return DeltaSnapshot.open(storage, FOLDER).orElseThrow();
  }

  static List<Integer> allColumns(DeltaSchema format) {
    return IntStream.range(0, format.fields().size()).boxed().toList();
  }

  static List<List<Object>> read(Storage storage, DeltaSnapshot table) {
    return table.files().stream()
        .flatMap(file -> read(storage, table.schema(), file).stream())
        .toList();
  }

  static List<List<Object>> read(Storage storage, DeltaSchema format, DataFile file) {
    return drain(DataFileReader.open(storage, FOLDER, format, file, allColumns(format))).stream()
        .map(row -> row.subList(0, row.size() - 1))
        .toList();
  }

  /** Rows with their indexes at the end. */
  static List<List<Object>> drain(DataFileReader reader) {
    List<List<Object>> rows = new ArrayList<>();
    try (reader) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int i = 0; i < batch.rowCount(); i++) {
          List<Object> row = new ArrayList<>();
          for (Vector column : batch.columns()) {
            row.add(Values.get(column, i));
          }
          rows.add(row);
        }
      }
    }
    return rows;
  }

  /** Rows that are equal exactly if their values are, arrays included. */
  static List<String> spelled(List<List<Object>> rows) {
    return rows.stream().map(row -> Arrays.deepToString(row.toArray())).toList();
  }
}
