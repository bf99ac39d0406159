package io.tailrace.pipeline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.Destination;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.engine.state.TableState;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Reads what a pipeline has stored. */
public record Lake(Storage storage) {
  public boolean has(String folder) {
    return DeltaSnapshot.open(storage, folder).isPresent();
  }

  public DeltaSnapshot table(String folder) {
    return DeltaSnapshot.open(storage, folder)
        .orElseThrow(() -> new AssertionError("no table " + folder));
  }

  public TableState state(String folder) {
    return state(table(folder));
  }

  public static TableState state(DeltaSnapshot table) {
    return TableState.parse(table.state().orElseThrow(), new Destination(null, "test", "test"));
  }

  /** The columns as "name type". */
  public List<String> schema(String folder) {
    return table(folder).schema().fields().stream().map(f -> f.name() + " " + f.type()).toList();
  }

  /** The latest rows as text, joined by commas: of these columns, or of all. */
  public List<String> rows(String folder, String... columns) {
    return rowsAt(folder, table(folder).version(), columns);
  }

  public List<String> rowsAt(String folder, long version, String... columns) {
    return values(folder, version, columns).stream()
        .map(row -> row.stream().map(Lake::text).collect(Collectors.joining(",")))
        .toList();
  }

  public List<List<Object>> values(String folder, long version, String... columns) {
    DeltaSnapshot table = DeltaSnapshot.open(storage, folder, version);
    List<String> names = table.schema().fields().stream().map(Field::name).toList();
    List<String> wanted = columns.length == 0 ? names : List.of(columns);
    assertThat(names).containsAll(wanted);
    List<Integer> indexes = wanted.stream().map(names::indexOf).toList();
    List<List<Object>> rows = new ArrayList<>();
    for (DataFile file : table.files()) {
      try (DataFileReader reader =
          DataFileReader.open(storage, folder, table.schema(), file, indexes)) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          for (int row = 0; row < batch.rowCount(); row++) {
            List<Object> values = new ArrayList<>();
            for (int column = 0; column < indexes.size(); column++) {
              values.add(Values.get(batch.column(column), row));
            }
            rows.add(values);
          }
        }
      }
    }
    return rows;
  }

  static String text(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().withUpperCase().formatHex(bytes);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
  }
}
