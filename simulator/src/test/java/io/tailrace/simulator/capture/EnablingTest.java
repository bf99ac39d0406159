package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import io.tailrace.simulator.engine.SqlClient;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EnablingTest extends ServerFixture {
  @Test
  void refusesADatabaseThatCannotHaveCdc() {
    assertThat(sa.error("EXEC sys.sp_cdc_help_change_data_capture")).isEqualTo(22901);
    assertThat(sa.error("EXEC master.sys.sp_cdc_enable_db")).isEqualTo(22989);
    sa.run("CREATE SCHEMA cdc");
    assertThat(sa.error("EXEC sys.sp_cdc_enable_db")).isEqualTo(22906);
  }

  @Test
  void refusesEachBadArgumentByItsNumber() {
    track("id int");
    sa.run("CREATE TABLE u (id int PRIMARY KEY, v int NOT NULL, INDEX plain (v))");
    Map.of(
            ", @capture_instance = 'DBO_T'",
            22926,
            ", @capture_instance = '" + "x".repeat(101) + "'",
            22927,
            ", @index_name = 'none'",
            22928,
            ", @index_name = 'plain'",
            22929,
            ", @captured_column_list = 'v'",
            22943,
            ", @captured_column_list = 'id, none'",
            22930,
            ", @captured_column_list = 'id, [v'",
            22965,
            ", @filegroup_name = 'none'",
            22973,
            ", @other = 1",
            8145)
        .forEach(
            (arguments, number) ->
                assertThat(sa.error(enable("u", arguments))).as(arguments).isEqualTo(number));

    assertThat(sa.error(enable("none", ""))).isEqualTo(22931);
    assertThat(sa.error(enable("t", ", @capture_instance = 'b', @supports_net_changes = 1")))
        .isEqualTo(22939);
    assertThat(sa.error("EXEC sys.sp_cdc_enable_table 'dbo', 'u'")).isEqualTo(201);
    assertThat(sa.error("EXEC sys.sp_cdc_disable_table 'dbo', 'u', 'dbo_u'")).isEqualTo(22985);
    assertThat(sa.error("EXEC sys.sp_cdc_disable_table 'dbo', 't', 'b'")).isEqualTo(22960);
    assertThat(sa.value("COUNT(*) FROM cdc.change_tables")).isEqualTo("1");
  }

  @Test
  void anEnableRollsBackWithItsTransaction() {
    sa.run(
        "EXEC sys.sp_cdc_enable_db; CREATE TABLE t (id int); BEGIN TRAN;"
            + enable("t", "")
            + "ROLLBACK");
    assertThat(
            sa.value(
                "is_tracked_by_cdc, OBJECT_ID('cdc.dbo_t_CT') FROM sys.tables WHERE name = 't'"))
        .isEqualTo("0|NULL");
    assertThat(sa.run("EXEC sys.sp_cdc_help_jobs")).isEmpty();
  }

  @Test
  void aDatabaseCanBeDisabledAndEnabledAgain() {
    track("id int");
    sa.run("INSERT t VALUES (1); EXEC sys.sp_cdc_disable_db");
    assertThat(
            sa.value("is_cdc_enabled, SCHEMA_ID('cdc') FROM sys.databases WHERE name = DB_NAME()"))
        .isEqualTo("0|NULL");
    capture("EXEC sys.sp_cdc_enable_db", enable("t", ""), "INSERT t VALUES (2)");
    assertThat(changes("id")).containsExactly("2");
  }

  @Test
  void namesFollowTheCollationAndMayNeedQuoting() {
    sa.run("CREATE DATABASE [yard-2] COLLATE Latin1_General_CS_AS");
    sa.run("USE [yard-2]; EXEC ('CREATE SCHEMA [v1.2]'); EXEC sys.sp_cdc_enable_db");
    sa.run(
        "CREATE TABLE [v1.2].[lot]]s] ([select] int PRIMARY KEY, [a]]b] int); CREATE TABLE Tray (id int); CREATE TABLE tray (id int)");
    capture(
        "EXEC sys.sp_cdc_enable_table N'v1.2', N'lot]s', N'feed_é', @role_name = NULL",
        enable("Tray", ""),
        enable("tray", ""),
        "INSERT tray VALUES (2)");

    assertThat(sa.run("EXEC sys.sp_cdc_help_change_data_capture N'v1.2', N'lot]s'"))
        .singleElement()
        .asString()
        .endsWith("|[select]|[select], [a]]b]");
    assertThat(changes("dbo_Tray", "id")).isEmpty();
    assertThat(changes("dbo_tray", "id")).containsExactly("2");
    assertThat(sa.value("OBJECT_NAME(OBJECT_ID('[v1.2].[lot]]s]'))")).isEqualTo("lot]s");
  }

  @Test
  void anInstanceWithoutAKeyShowsThePreviousOne() {
    track("id int PRIMARY KEY");
    sa.run("CREATE TABLE u (v int);" + enable("u", ""));

    assertThat(sa.run("EXEC sys.sp_cdc_help_change_data_capture").get(1)).endsWith("|[id]|[v]");
    assertThat(sa.run("EXEC sys.sp_cdc_help_change_data_capture 'dbo', 'u'").get(0))
        .endsWith("|NULL|[v]");
  }

  @Test
  void managingNeedsMoreThanReading() throws SQLException {
    track("id int");
    SqlClient reader = reader();
    assertThat(reader.error(enable("t", ""))).isEqualTo(22904);
    assertThat(reader.error("EXEC sys.sp_cdc_help_jobs")).isEqualTo(22904);
    assertThat(reader.error("SELECT * FROM sys.dm_cdc_errors")).isEqualTo(262);

    sa.run("GRANT VIEW DATABASE PERFORMANCE STATE TO reader");
    assertThat(reader.run("SELECT * FROM sys.dm_cdc_errors")).isEmpty();
    sa.run("ALTER ROLE db_owner ADD MEMBER reader");
    assertThat(reader.run("EXEC sys.sp_cdc_help_jobs")).hasSize(2);
    assertThat(reader.error("EXEC sys.sp_cdc_disable_db")).isEqualTo(22902);
  }

  @Test
  void aReaderNeedsEveryCapturedColumnAndTheRole() throws SQLException {
    sa.run("EXEC sys.sp_cdc_enable_db; CREATE TABLE t (id int, v int, secret int)");
    capture(
        "EXEC sys.sp_cdc_enable_table 'dbo', 't', @role_name = 'gate', @captured_column_list = 'id, v'");
    SqlClient reader = reader();
    for (String grant :
        List.of(
            "GRANT SELECT (id) ON t TO reader",
            "GRANT SELECT ON t (v) TO reader",
            "ALTER ROLE gate ADD MEMBER reader")) {
      assertThat(reader.run("EXEC sys.sp_cdc_help_change_data_capture")).isEmpty();
      assertThat(reader.error("EXEC sys.sp_cdc_get_captured_columns 'dbo_t'")).isEqualTo(22981);
      sa.run(grant);
    }

    assertThat(reader.run("EXEC sys.sp_cdc_get_captured_columns 'dbo_t'")).hasSize(2);
    assertThat(reader.value("start_lsn FROM cdc.lsn_time_mapping"))
        .isEqualTo(reader.value("sys.fn_cdc_get_min_lsn('dbo_t')"));
    for (String table :
        List.of("change_tables", "captured_columns", "index_columns", "ddl_history", "dbo_t_CT")) {
      assertThat(reader.error("SELECT * FROM cdc." + table)).isEqualTo(229);
    }
  }

  @Test
  void aGrantOnAChangeTableCoversThatOneAlone() throws SQLException {
    track("id int");
    SqlClient reader = reader();
    capture(
        "GRANT SELECT ON cdc.dbo_t_CT TO reader",
        enable("t", ", @capture_instance = 'b'"),
        "INSERT t VALUES (1)");

    assertThat(reader.value("id FROM cdc.dbo_t_CT")).isEqualTo("1");
    assertThat(reader.error("SELECT id FROM cdc.b_CT")).isEqualTo(229);
    assertThat(reader.error("SELECT id FROM cdc.fn_cdc_get_all_changes_dbo_t(0x01, 0x02, 'all')"))
        .isEqualTo(229);
  }
}
