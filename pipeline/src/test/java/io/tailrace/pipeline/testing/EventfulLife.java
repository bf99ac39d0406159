package io.tailrace.pipeline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/**
 * Takes the table dbo.t through changes, a compaction, a refresh and a repair, with the feed on.
 */
public final class EventfulLife {
  public static final List<String> FOLDERS =
      List.of("dbo/copied", "dbo/vectors", "dbo/history", "dbo/appended");

  /** Runs after each step. */
  public interface Reader {
    void read() throws Exception;
  }

  private final Rig rig;

  /** Loads the tables. */
  public EventfulLife(Rig rig) {
    this.rig = rig;
    rig.source.table(
        "t", "id int PRIMARY KEY, v int", "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 100)");
    rig.objects(
            table("copied", "metadata_columns: true", false),
            table("vectors", "scd_type: SCD_TYPE_1", true),
            table("history", "scd_type: SCD_TYPE_2", false),
            table("appended", "scd_type: APPEND_ONLY", false))
        .run();
  }

  public void live(Reader reader) throws Exception {
    rig.source.apart(
        "UPDATE t SET v = 1 WHERE id < 3; DELETE t WHERE id = 3; INSERT t VALUES (101, 0)");
    rig.run();
    reader.read();

    Feed log = new Feed(rig.lake, "dbo/copied");
    for (int id = 200;
        !log.actions(rig.lake.table("dbo/copied").version()).get(0).toString().contains("OPTIMIZE");
        id++) {
      assertThat(id).as("a compaction comes").isLessThan(220);
      rig.source.sql("INSERT t VALUES (%s, 0)".formatted(id));
      rig.run();
    }
    // No change, though files are written.
    rig.source.sql("BEGIN TRAN; DELETE t WHERE id = 50; INSERT t VALUES (50, 0); COMMIT");
    rig.run();
    reader.read();

    unseen("UPDATE t SET v = 2 WHERE id = 4; DELETE t WHERE id = 5; INSERT t VALUES (102, 0)");
    rig.refresh("dbo.t");
    reader.read();

    unseen("UPDATE t SET v = 3 WHERE id = 6; DELETE t WHERE id = 7; INSERT t VALUES (103, 0)");
    rig.run();
    assertThat(rig.verify(true)).filteredOn(result -> result.repairedAs().isPresent()).hasSize(3);
    reader.read();
  }

  private void unseen(String statements) {
    rig.source.apart(statements);
    rig.source.capture();
    rig.source.sql("DELETE cdc.dbo_t_CT");
  }

  private static String table(String name, String setting, boolean vectors) {
    return "{table: {source_table: dbo.t, destination_table: %s, table_configuration: {%s, table_properties: {delta.enableChangeDataFeed: 'true', delta.enableDeletionVectors: '%s'}}}}"
        .formatted(name, setting, vectors);
  }
}
