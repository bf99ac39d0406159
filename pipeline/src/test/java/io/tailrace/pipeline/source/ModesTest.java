package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.RigTest;
import java.util.ArrayList;
import java.util.List;

/** Sends one source table to a destination of each mode. */
abstract class ModesTest extends RigTest {
  protected static final List<String> MODES = List.of("SCD_TYPE_1", "SCD_TYPE_2", "APPEND_ONLY");

  /** The destinations are {@code <mode>/<table>}. */
  protected void everyMode(String... tables) {
    List<String> objects = new ArrayList<>();
    for (String table : tables) {
      for (String mode : MODES) {
        objects.add(
            ("{table: {source_schema: dbo, source_table: %s, destination_schema: %s,"
                    + " table_configuration: {scd_type: %2$s}}}")
                .formatted(table, mode));
      }
    }
    rig.objects(objects.toArray(String[]::new));
  }

  /** Makes every row of a snapshot a chunk of its own. */
  protected void chunksOfOneRow() {
    rig.tiny(1);
  }

  protected long requests(String sqlPart) {
    return source.productRequests().stream().filter(line -> line.contains(sqlPart)).count();
  }

  /** Requires that these are the present rows by each mode's own account. */
  protected void assertEveryMode(String table, String columns, String... expected) {
    assertThat(lake.rows("SCD_TYPE_1/" + table, columns.split(",")))
        .as("the current rows")
        .containsExactlyInAnyOrder(expected);
    assertThat(
            withPrefix(
                lake.rows("SCD_TYPE_2/" + table, ("__END_AT," + columns).split(",")), "null"))
        .as("the open versions")
        .containsExactlyInAnyOrder(expected);
    List<String> log = lake.rows("APPEND_ONLY/" + table, ("_operation," + columns).split(","));
    List<String> replayed = new ArrayList<>(withPrefix(log, "[024]"));
    withPrefix(log, "[13]")
        .forEach(row -> assertThat(replayed.remove(row)).as("%s in %s", row, log).isTrue());
    assertThat(replayed).as("the replayed log").containsExactlyInAnyOrder(expected);
  }

  /** The rows whose first value matches, without that value. */
  protected static List<String> withPrefix(List<String> rows, String pattern) {
    return rows.stream()
        .map(row -> row.split(",", 2))
        .filter(parts -> parts[0].matches(pattern))
        .map(parts -> parts[1])
        .toList();
  }

  /** A first run, and a wait after which commits are clearly later than its snapshot. */
  protected void load() {
    rig.run();
    source.sql("WAITFOR DELAY '00:00:00.030'");
  }
}
