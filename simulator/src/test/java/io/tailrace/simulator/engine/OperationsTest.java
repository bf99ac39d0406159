package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.Fault;
import io.tailrace.simulator.endpoint.Variation;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What a server in production does beside answering queries. */
class OperationsTest extends ServerFixture {
  @Test
  void aFailoverKeepsTheLogAndTheForkButNotTheGuidOrTheJobs() throws SQLException {
    track("id int PRIMARY KEY");
    capture("INSERT t VALUES (1)");
    String group = "group_database_id FROM sys.databases WHERE name = 'shop'";
    String recovery = " FROM sys.database_recovery_status WHERE database_id = DB_ID()";
    assertThat(sa.value(group)).isEqualTo("NULL");
    simulator.runScript("CREATE AVAILABILITY GROUP ag FOR DATABASE shop");
    List<String> kept =
        List.of(sa.value(group), sa.value("recovery_fork_guid" + recovery), maxLsn());
    String guid = sa.value("database_guid" + recovery);

    simulator.runScript("ALTER AVAILABILITY GROUP ag FAILOVER");

    assertThat(sa.error("SELECT 1")).isEqualTo(596);
    sa = connect("sa", "shop");
    assertThat(List.of(sa.value(group), sa.value("recovery_fork_guid" + recovery), maxLsn()))
        .isEqualTo(kept)
        .doesNotContain("NULL");
    assertThat(sa.value("database_guid" + recovery)).isNotEqualTo(guid);
    assertThat(sa.run("EXEC sys.sp_cdc_help_jobs")).isEmpty();
  }

  @Test
  void anIdleEntryCanBeLaterThanTheCommitAfterIt() {
    track("id int PRIMARY KEY");

    simulator.addIdleEntry(
        "shop",
        () -> {
          sa.run("INSERT t VALUES (1)");
          clock.advance(Duration.ofSeconds(2));
        });
    capture();

    assertThat(
            sa.run(
                """
            SELECT TOP (2) IIF(tran_id = 0x00, 'idle', 'commit'), DATEDIFF(second, tran_end_time, GETDATE())
            FROM cdc.lsn_time_mapping ORDER BY start_lsn DESC"""))
        .containsExactly("commit|2", "idle|0");
  }

  @Test
  void aChangeTableMayDifferFromItsSourceForGood() throws SQLException {
    restart(server -> server.vary(Variation.IDENTITY_AS_INT_OR_BIGINT));
    track("id smallint IDENTITY PRIMARY KEY, note text");
    sa.run("EXEC sp_tableoption 'dbo.t', 'text in row', '3000'");
    capture("INSERT t VALUES ('a')");

    assertThat(
            sa.run(
                "SELECT TYPE_NAME(system_type_id), max_length FROM sys.columns WHERE name IN ('id', 'note')"))
        .containsExactly("smallint|2", "text|3000", "int|4", "text|16");
    assertThat(changes("id, note")).containsExactly("1|a");
  }

  @Test
  void manyLookupsLockTheTableUntilTheStatementEnds() throws SQLException {
    sa.run("CREATE TABLE t (id int PRIMARY KEY NONCLUSTERED, v int)");
    sa.run("INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 6000)");
    SqlClient writer = connect("sa", "shop");
    String write = "SET LOCK_TIMEOUT 0; UPDATE t SET v = 1 WHERE id = 1; SELECT 'written'";
    List<String> outcomes = new CopyOnWriteArrayList<>();
    simulator.onRequest(
        request ->
            request.sql().contains("id > 0")
                ? Fault.afterRows(5500, () -> outcomes.add(writer.trace(write).get(0)))
                : Fault.none());

    sa.run("BEGIN TRAN; SELECT v FROM t WHERE id > 0");
    assertThat(writer.trace(write)).containsExactly("written");
    sa.run("COMMIT; SELECT id FROM t WHERE id > 0");
    sa.run("ALTER DATABASE shop SET READ_COMMITTED_SNAPSHOT ON; SELECT v FROM t WHERE id > 0");

    assertThat(outcomes).containsExactly("error 1222", "written", "written");
  }

  @Test
  void rowsExaminedCountWhatAConditionThenDrops() {
    sa.run("CREATE TABLE t (id int PRIMARY KEY, v int)");
    sa.run("INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 100)");

    sa.run("SELECT id FROM t WHERE v = 1; SELECT id FROM t WHERE id <= 5");

    assertThat(simulator.rowsExamined(sa.value("APP_NAME()"))).isEqualTo(105);
    assertThat(simulator.rowsExamined("another")).isZero();
  }
}
