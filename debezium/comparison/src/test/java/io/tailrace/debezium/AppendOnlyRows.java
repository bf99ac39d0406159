package io.tailrace.debezium;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.storage.LocalStorage;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Turns the rows of an append-only table into changes, with values as Debezium prints them. */
final class AppendOnlyRows {
  private AppendOnlyRows() {}

  /** In the order of the source's log. */
  static List<Change> changes(Path lake, String folder) {
    return rows(new LocalStorage(lake), folder).stream()
        .sorted(
            Comparator.comparing((Map<String, Object> row) -> operation(row) > 0)
                .thenComparing(row -> (String) row.get("_start_lsn"))
                .thenComparing(row -> operation(row) == 0 ? 0 : (Integer) row.get("_command_id"))
                .thenComparing(AppendOnlyRows::operation))
        .map(row -> change(folder, row))
        .toList();
  }

  private static int operation(Map<String, Object> row) {
    return ((Number) row.get("_operation")).intValue();
  }

  private static Change change(String folder, Map<String, Object> row) {
    Map<String, String> values = new TreeMap<>();
    row.forEach(
        (column, value) -> {
          if (!column.startsWith("_")) {
            values.put(column, value == null ? null : text(column, value));
          }
        });
    String place =
        operation(row) == 0
            ? ""
            : Change.placeOf((String) row.get("_start_lsn"), (String) row.get("_seqval"));
    return new Change(folder, operation(row), place, values);
  }

  private static String text(String column, Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC).toString();
    } else if (value instanceof LocalDate) {
      return value + "Z";
    }
    // Delta has no type for a time of day, so only the name tells it from text.
    return column.equals("clock") ? LocalTime.parse((String) value) + "Z" : value.toString();
  }

  private static List<Map<String, Object>> rows(Storage storage, String folder) {
    DeltaSnapshot table = DeltaSnapshot.open(storage, folder).orElseThrow();
    List<Field> fields = table.schema().fields();
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    List<Map<String, Object>> rows = new ArrayList<>();
    for (DataFile file : table.files()) {
      try (DataFileReader reader =
          DataFileReader.open(storage, folder, table.schema(), file, all)) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          for (int number = 0; number < batch.rowCount(); number++) {
            Map<String, Object> row = new HashMap<>();
            for (int column : all) {
              row.put(fields.get(column).name(), Values.get(batch.column(column), number));
            }
            rows.add(row);
          }
        }
      }
    }
    return rows;
  }
}
