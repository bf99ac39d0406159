package io.tailrace.pipeline.update;

import io.tailrace.core.model.ScdType;
import io.tailrace.pipeline.testing.RigTest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Tests that read the same in every table mode. */
abstract class ModesTest extends RigTest {
  private ScdType mode = ScdType.SCD_TYPE_1;

  void useMode(ScdType newMode) {
    mode = newMode;
    rig.configure("scd_type: " + newMode);
  }

  /** The source's rows as the table of dbo shows them, by these columns; the first is the key. */
  List<String> current(String table, String... columns) {
    return currentAt(table, lake.table("dbo/" + table).version(), columns);
  }

  List<String> currentAt(String table, long version, String... columns) {
    String folder = "dbo/" + table;
    List<String> rows = lake.rowsAt(folder, version, columns);
    List<String> current =
        switch (mode) {
          case SCD_TYPE_1 -> rows;
          case SCD_TYPE_2 -> {
            List<String> ends = lake.rowsAt(folder, version, "__END_LSN");
            yield IntStream.range(0, rows.size())
                .filter(i -> ends.get(i).equals("null"))
                .mapToObj(rows::get)
                .toList();
          }
          case APPEND_ONLY ->
              replay(rows, lake.values(folder, version, "_start_lsn", "_operation", "_command_id"));
        };
    return current.stream().sorted().toList();
  }

  /** The versions of a type 2 table in the order in which they began, with * on the open ones. */
  List<String> history(String table, String... columns) {
    List<String> rows = lake.rows("dbo/" + table, columns);
    List<String> marks = lake.rows("dbo/" + table, "__START_LSN", "__END_LSN");
    return IntStream.range(0, rows.size())
        .boxed()
        .sorted(
            Comparator.comparing((Integer i) -> marks.get(i).split(",", -1)[0])
                .thenComparing(rows::get))
        .map(i -> rows.get(i) + (marks.get(i).endsWith("null") ? "*" : ""))
        .toList();
  }

  /** The last snapshot, and then the changes after it in order. */
  private static List<String> replay(List<String> rows, List<List<Object>> places) {
    Function<Integer, String> lsn = i -> (String) places.get(i).get(0);
    Function<Integer, Integer> operation = i -> (Integer) places.get(i).get(1);
    List<Integer> all = IntStream.range(0, rows.size()).boxed().toList();
    String start =
        all.stream()
            .filter(i -> operation.apply(i) == 0)
            .map(lsn)
            .max(Comparator.naturalOrder())
            .orElse("");
    Map<String, String> byKey = new HashMap<>();
    all.stream()
        .filter(
            i ->
                operation.apply(i) == 0
                    ? lsn.apply(i).equals(start)
                    : lsn.apply(i).compareTo(start) > 0)
        .sorted(
            Comparator.comparing(lsn)
                .thenComparing(
                    i -> (Integer) places.get(i).get(2),
                    Comparator.nullsFirst(Comparator.naturalOrder()))
                .thenComparing(operation))
        .forEach(
            i -> {
              String key = rows.get(i).split(",", -1)[0];
              if (operation.apply(i) % 2 == 1) {
                byKey.remove(key);
              } else {
                byKey.put(key, rows.get(i));
              }
            });
    return List.copyOf(byKey.values());
  }
}
