package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One pipeline with every kind of table, and the rows that each must hold. */
final class EveryKind {
  /** Reads columns of the table in a folder of the lake. */
  interface Reader {
    List<String> rows(String folder, String... columns);
  }

  static final List<String> FOLDERS =
      List.of(
          "dbo/current", "dbo/vectors", "dbo/history", "dbo/appended", "dbo/keyless", "dbo/spaced");

  private static final int FIRST_ROWS = 20;

  private final Rig rig;
  private final Source source;
  private final List<String> objects = new ArrayList<>();
  private int rounds;

  EveryKind(Rig rig) {
    this.rig = rig;
    source = rig.source;
    source.table(
        "t",
        "id int PRIMARY KEY, v int, at datetime2(3)",
        "INSERT t SELECT value, 0, '2024-01-01' FROM GENERATE_SERIES(1, %s)".formatted(FIRST_ROWS));
    source.table("keyless", "v int", "INSERT keyless VALUES (1), (1), (2)");
    source.table(
        "spaced", "id int PRIMARY KEY, [unit price] money", "INSERT spaced VALUES (0, 1.5)");
    source.sql("ALTER DATABASE %s SET ALLOW_SNAPSHOT_ISOLATION ON".formatted(source.database));
    Collections.addAll(
        objects,
        table("t", "current", "table_properties: {delta.checkpointInterval: '2'}"),
        table(
            "t",
            "vectors",
            "metadata_columns: true, table_properties: {delta.enableDeletionVectors: 'true', delta.enableChangeDataFeed: 'true'}"),
        table("t", "history", "scd_type: SCD_TYPE_2"),
        table("t", "appended", "scd_type: APPEND_ONLY"),
        table("keyless", "keyless", ""),
        table("spaced", "spaced", ""));
    rig.objects(objects.toArray(String[]::new));
  }

  /** One more table of the source, which is the caller's to check. */
  void add(String table) {
    objects.add(table(table, table, ""));
    rig.objects(objects.toArray(String[]::new));
  }

  /** An insert, an update and a delete, later than any snapshot's last read. */
  void change() {
    rounds++;
    source.apart("INSERT t VALUES (100 + %s, 0, NULL)".formatted(rounds));
    source.sql(
        "UPDATE t SET v = %s WHERE id = 20".formatted(rounds),
        "DELETE t WHERE id = " + rounds,
        "DELETE TOP (1) keyless; INSERT keyless VALUES (2), (2)",
        "UPDATE spaced SET [unit price] = [unit price] + 1; INSERT spaced VALUES (%s, 0)"
            .formatted(rounds));
  }

  void assertCurrent(Reader lake) {
    List<String> now = source.rows("SELECT id, v FROM t");
    assertThat(lake.rows("dbo/current", "id", "v")).containsExactlyInAnyOrderElementsOf(now);
    assertThat(lake.rows("dbo/vectors", "id", "v")).containsExactlyInAnyOrderElementsOf(now);
    assertThat(lake.rows("dbo/history", "id", "v", "__END_LSN"))
        .hasSize(FIRST_ROWS + 2 * rounds)
        .filteredOn(row -> row.endsWith(",null"))
        .map(row -> row.replace(",null", ""))
        .containsExactlyInAnyOrderElementsOf(now);
    assertThat(lake.rows("dbo/appended", "_operation", "id", "v"))
        .hasSize(FIRST_ROWS + 4 * rounds)
        .containsAll(source.rows("SELECT __$operation, id, v FROM cdc.dbo_t_CT"));
    assertThat(lake.rows("dbo/keyless", "v"))
        .containsExactlyInAnyOrderElementsOf(source.rows("SELECT v FROM keyless"));
    assertThat(lake.rows("dbo/spaced", "id", "unit price"))
        .containsExactlyInAnyOrderElementsOf(source.rows("SELECT * FROM spaced"));
  }

  private static String table(String source, String destination, String configuration) {
    return "{table: {source_schema: dbo, source_table: %s, destination_table: %s, table_configuration: {%s}}}"
        .formatted(source, destination, configuration);
  }
}
