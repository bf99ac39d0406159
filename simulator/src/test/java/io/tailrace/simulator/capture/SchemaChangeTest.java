package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import io.tailrace.simulator.engine.SqlClient;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SchemaChangeTest extends ServerFixture {
  @Test
  void theKeyIsNotNullAndFixed() {
    sa.run(
        "EXEC sys.sp_cdc_enable_db; CREATE TABLE t (a int, b int NOT NULL, INDEX loose UNIQUE (a), INDEX firm UNIQUE (b))");
    assertThat(sa.error(enable("t", ", @index_name = 'loose'"))).isEqualTo(22838);
    sa.run(enable("t", ", @index_name = 'firm'"));

    assertThat(sa.error("DROP INDEX firm ON t")).isEqualTo(22979);
    assertThat(sa.error("ALTER TABLE t ALTER COLUMN b bigint NOT NULL")).isEqualTo(22983);
    sa.run("DROP INDEX loose ON t");
  }

  @Test
  void anAddedColumnNeedsASecondInstanceWhichStartsEmpty() {
    track("id int PRIMARY KEY");
    capture(
        "INSERT t VALUES (1), (2)",
        "ALTER TABLE t ADD doors int NOT NULL DEFAULT 4",
        enable("t", ", @capture_instance = 'b'"),
        "UPDATE t SET doors = 5 WHERE id = 2");

    assertThat(sa.error("SELECT doors FROM cdc.dbo_t_CT")).isEqualTo(207);
    assertThat(changes("b", "id").stream().distinct()).containsExactly("2");
    assertThat(sa.run("SELECT doors FROM t")).containsExactly("4", "5");
  }

  @Test
  void anAddedDefaultIsNullInARowUntilItIsWritten() {
    track("id int PRIMARY KEY, v int");
    capture(
        "INSERT t VALUES (1, 0), (2, 0)",
        "ALTER TABLE t ADD doors int NOT NULL DEFAULT 4",
        enable("t", ", @capture_instance = 'b'"),
        "UPDATE t SET v = 1 WHERE id = 1",
        "DELETE t");

    assertThat(changes("b", "__$operation, id, doors"))
        .containsExactly("3|1|NULL", "4|1|4", "1|1|4", "1|2|NULL");
  }

  @Test
  void aDroppedColumnStaysAndItsNamesakeIsAnother() {
    track("id int PRIMARY KEY, memo varchar(5)");
    capture(
        "INSERT t VALUES (1, 'x')",
        "ALTER TABLE t DROP COLUMN memo",
        "ALTER TABLE t ADD memo int",
        "INSERT t VALUES (2, 7)");

    assertThat(changes("id, memo")).containsExactly("1|x", "2|NULL");
    assertThat(sa.run("EXEC sys.sp_cdc_get_captured_columns 'dbo_t'"))
        .containsExactly(
            "dbo|t|dbo_t|id|1|1|int|NULL|10|10|0|NULL",
            "dbo|t|dbo_t|memo|2|2|varchar|5|NULL|NULL|NULL|NULL");
    assertThat(sa.value("COLUMNPROPERTY(OBJECT_ID('t'), 'memo', 'ColumnId')")).isEqualTo("3");
  }

  @Test
  void aTypeChangeReachesTheChangeTableWithCapture() {
    track("n int");
    capture("INSERT t VALUES (7)");
    sa.run(
        "INSERT t VALUES (8); ALTER TABLE t ALTER COLUMN n decimal(12,1); INSERT t VALUES (5000000000)");

    assertThat(changes("n")).containsExactly("7");
    capture();
    assertThat(changes("n")).containsExactly("7.0", "8.0", "5000000000.0");
    assertThat(sa.run("EXEC sys.sp_cdc_get_captured_columns 'dbo_t'"))
        .containsExactly("dbo|t|dbo_t|n|1|1|decimal|NULL|12|10|1|NULL");
  }

  @Test
  void oldRowsThatDoNotFitStallCapture() {
    track("n varchar(5)");
    sa.run(
        "INSERT t VALUES ('x'); DELETE t; ALTER TABLE t ALTER COLUMN n int; INSERT t VALUES (1)");

    assertThat(sa.error("EXEC sys.sp_cdc_scan")).isEqualTo(245);
    assertThat(changes("n")).containsExactly("x", "x");
    assertThat(sa.value("error_number FROM sys.dm_cdc_errors")).isEqualTo("245");
    capture(
        "EXEC sys.sp_cdc_disable_table 'dbo', 't', 'dbo_t'",
        enable("t", ""),
        "INSERT t VALUES (2)");
    assertThat(changes("n")).containsExactly("2");
  }

  @Test
  void historyHasARowForEachDdlAndInstance() {
    track("id int, n int");
    capture(
        "ALTER TABLE t ADD a int",
        enable("t", ", @capture_instance = 'b'"),
        "ALTER TABLE t ALTER COLUMN a bigint",
        "ALTER TABLE t DROP COLUMN n");

    assertThat(
            sa.run(
                "SELECT required_column_update, ddl_command, ddl_time FROM cdc.ddl_history ORDER BY object_id, ddl_lsn"))
        .map(row -> row.replace("|2025-06-02 10:00:00.0", ""))
        .containsExactly(
            "0|ALTER TABLE t ADD a int",
            "0|ALTER TABLE t ALTER COLUMN a bigint",
            "0|ALTER TABLE t DROP COLUMN n",
            "1|ALTER TABLE t ALTER COLUMN a bigint",
            "0|ALTER TABLE t DROP COLUMN n");
    assertThat(sa.run("EXEC sys.sp_cdc_get_ddl_history 'b'"))
        .hasSize(2)
        .last()
        .asString()
        .contains(maxLsn());
  }

  @Test
  void onlyACapturedColumnCannotBeRenamed() {
    track("id int");
    assertThat(sa.error("EXEC sp_rename 't.id', 'key', 'COLUMN'")).isEqualTo(4928);
    capture(
        "ALTER TABLE t ADD a int",
        "EXEC sp_rename 'dbo.t.a', 'b', 'COLUMN'",
        "EXEC sp_rename 'dbo.t', 'quay'",
        "INSERT quay (id, b) VALUES (5, 0)");

    assertThat(changes("id")).containsExactly("5");
    assertThat(sa.run("EXEC sys.sp_cdc_help_change_data_capture"))
        .singleElement()
        .asString()
        .startsWith("dbo|quay|dbo_t|");
    assertThat(sa.run("EXEC sys.sp_cdc_get_ddl_history 'dbo_t'")).hasSize(1);
  }

  @Test
  void truncateIsRefusedButASwitchGoesUnseen() {
    track("id int");
    assertThat(sa.error("TRUNCATE TABLE t")).isEqualTo(4711);
    capture(
        "CREATE TABLE stage (id int); INSERT stage VALUES (1); ALTER TABLE stage SWITCH TO t",
        "INSERT t VALUES (2)");

    assertThat(sa.value("(SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM stage)")).isEqualTo("2|0");
    assertThat(changes("id")).containsExactly("2");
  }

  @Test
  void droppingATableDropsItsInstances() {
    track("id int");
    sa.run("INSERT t VALUES (1); DROP TABLE t; CREATE TABLE t (id int)");

    assertThat(sa.run("EXEC sys.sp_cdc_help_change_data_capture")).isEmpty();
    assertThat(
            sa.value(
                "is_tracked_by_cdc, OBJECT_ID('cdc.dbo_t_CT') FROM sys.tables WHERE name = 't'"))
        .isEqualTo("0|NULL");
  }

  @Test
  void aNewInstanceRecordsFromItsOwnCommit() {
    track("id int");
    capture("INSERT t VALUES (1)", enable("t", ", @capture_instance = 'b'"), "INSERT t VALUES (2)");

    assertThat(sa.error(enable("t", ", @capture_instance = 'c'"))).isEqualTo(22962);
    assertThat(changes("id, IIF(__$start_lsn < sys.fn_cdc_get_min_lsn('b'), 'below', 'above')"))
        .containsExactly("1|below", "2|above");
    assertThat(changes("b", "id")).containsExactly("2");
    assertThat(sa.value("sys.fn_cdc_map_lsn_to_time(sys.fn_cdc_get_min_lsn('b'))"))
        .isEqualTo("2025-06-02 10:00:02.0");

    clock.advance(Duration.ofDays(4));
    capture("INSERT t VALUES (3)");
    sa.run("EXEC sys.sp_cdc_start_job 'cleanup'");
    assertThat(sa.run("SELECT start_lsn, end_lsn FROM cdc.change_tables"))
        .hasSize(2)
        .containsOnly(maxLsn() + "|NULL");
  }

  @Test
  void anEnableWaitsForOpenWriters() throws SQLException {
    track("id int");
    SqlClient writer = connect("sa", "shop");
    writer.run("BEGIN TRAN; INSERT t VALUES (1)");

    assertThat(sa.error("SET LOCK_TIMEOUT 0;" + enable("t", ", @capture_instance = 'b'")))
        .isEqualTo(22832);
    writer.run("COMMIT");
    capture(enable("t", ", @capture_instance = 'b'"));
    assertThat(changes("b", "id")).isEmpty();
  }

  @Test
  void aNameCanBeUsedAgainAndWhatCameBetweenIsLost() {
    track("id int");
    String first = sa.value("object_id FROM cdc.change_tables");
    sa.run(
        "INSERT t VALUES (1); EXEC sys.sp_cdc_disable_table 'dbo', 't', 'dbo_t'; INSERT t VALUES (2)");
    assertThat(sa.error("SELECT * FROM cdc.dbo_t_CT")).isEqualTo(208);
    assertThat(sa.error("SELECT * FROM cdc.fn_cdc_get_all_changes_dbo_t(0x01, 0x02, 'all')"))
        .isEqualTo(208);

    capture(enable("t", ""), "INSERT t VALUES (3)");
    assertThat(changes("id")).containsExactly("3");
    assertThat(sa.value("object_id FROM cdc.change_tables")).isNotEqualTo(first);
  }
}
