package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.RigTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded workloads through every table mode, with sizes so small that every path is taken. */
class WorkloadTest extends RigTest {
  private static final String VECTORS = "table_properties: {delta.enableDeletionVectors: 'true'}";

  @ParameterizedTest
  @CsvSource({"1,false,7", "2,true,7", "3,false,1000", "4,true,1000"})
  void everyModeFollowsItsSource(long seed, boolean vectors, long batchRows) {
    Random random = new Random(seed);
    source.table(
        "keyed",
        "id int PRIMARY KEY, v int, note varchar(max)",
        "INSERT keyed SELECT value, value % 7, 'n' FROM GENERATE_SERIES(1, 60)");
    source.table(
        "bag",
        "v int, note varchar(max)",
        "INSERT bag SELECT value % 5, 'n' FROM GENERATE_SERIES(1, 30)");
    String properties = vectors ? ", " + VECTORS : "";
    rig.tiny(11).set("engine", "{parallelism: 2, max_rows_per_batch: " + batchRows + "}");
    rig.objects(
        "{schema: {source_schema: dbo, table_configuration: {scd_type: SCD_TYPE_1"
            + properties
            + "}}}",
        "{table: {source_schema: dbo, source_table: keyed, destination_table: history, table_configuration: {scd_type: SCD_TYPE_2"
            + properties
            + "}}}",
        "{table: {source_schema: dbo, source_table: keyed, destination_table: log, table_configuration: {scd_type: APPEND_ONLY}}}");
    rig.run();
    rig.assertSame("keyed");
    rig.assertSame("bag");

    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 6; i++) {
        source.sql("BEGIN TRAN; " + statement(random) + statement(random) + " COMMIT");
      }
      rig.run();

      rig.assertSame("keyed");
      rig.assertSame("bag");
      List<String> expected = source.rows("SELECT * FROM keyed");
      assertThat(lake.rows("dbo/history", "id", "v", "note", "__END_AT"))
          .filteredOn(row -> row.endsWith(",null"))
          .containsExactlyInAnyOrderElementsOf(
              expected.stream().map(row -> row + ",null").toList());
      assertThat(replay(lake.rows("dbo/log", "_operation", "id", "v", "note")))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
    assertThat(rig.run().rows()).isZero();
    assertThat(folder.resolve("lake/_tailrace/test/staging")).isEmptyDirectory();
  }

  private static String statement(Random random) {
    int id = random.nextInt(80);
    int value = random.nextInt(5);
    return switch (random.nextInt(8)) {
      case 0 ->
          "INSERT keyed SELECT %1$d, %2$d, 'new' WHERE NOT EXISTS (SELECT 1 FROM keyed WHERE id = %1$d);"
              .formatted(id, value);
      case 1 -> "DELETE keyed WHERE id BETWEEN %1$d AND %1$d + 2;".formatted(id);
      case 2 -> "UPDATE keyed SET v = v + 1 WHERE id BETWEEN %1$d AND %1$d + 9;".formatted(id);
      case 3 -> "UPDATE keyed SET id = id + 1 WHERE id > %d;".formatted(id);
      case 4 -> "UPDATE keyed SET note = 'x%d' WHERE id = %d;".formatted(value, id);
      case 5 -> "INSERT bag VALUES (%1$d, 'n'), (%1$d, 'n');".formatted(value);
      case 6 -> "DELETE TOP (2) FROM bag WHERE v = %d;".formatted(value);
      default -> "UPDATE TOP (3) bag SET v = v + 1 WHERE v = %d;".formatted(value);
    };
  }

  /** The rows that are left when each removal cancels one equal row. */
  private static List<String> replay(List<String> log) {
    List<String> rows = new ArrayList<>();
    log.stream().filter(row -> row.matches("[024],.*")).forEach(row -> rows.add(row.substring(2)));
    log.stream()
        .filter(row -> row.matches("[13],.*"))
        .forEach(row -> assertThat(rows.remove(row.substring(2))).as(row).isTrue());
    return rows;
  }
}
