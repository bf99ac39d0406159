package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.Fault;
import io.tailrace.simulator.engine.ServerFixture;
import io.tailrace.simulator.engine.SqlClient;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

/** What a reader meets while it reads. */
class ReadingTest extends ServerFixture {
  private static final String CLEAN_UP =
      """
      USE shop; DECLARE @mark binary(10) = sys.fn_cdc_get_max_lsn();
      EXEC sys.sp_cdc_cleanup_change_table 'dbo_t', @mark""";

  private void cleanUpDuring(String sqlPart, int rows) {
    simulator.onRequest(
        request ->
            request.sql().contains(sqlPart)
                ? Fault.afterRows(rows, () -> simulator.runScript(CLEAN_UP))
                : Fault.none());
  }

  @Test
  void aCleanupShortensTheFunctionsResultWithoutAnError() {
    track("id int PRIMARY KEY");
    capture("INSERT t SELECT value FROM GENERATE_SERIES(1, 3000)", "INSERT t VALUES (0)");
    cleanUpDuring("get_all_changes", 1);
    assertThat(
            sa.run(
                """
                SELECT id FROM cdc.fn_cdc_get_all_changes_dbo_t(
                  sys.fn_cdc_get_min_lsn('dbo_t'), sys.fn_cdc_get_max_lsn(), 'all')"""))
        .startsWith("1")
        .endsWith("0")
        .hasSizeLessThan(3001);
  }

  @Test
  void aRepeatedLocalTimeGetsTheOffsetFromBeforeTheChange() {
    assertThat(
            sa.run(
                """
                SELECT CONVERT(varchar(40), CAST(t AS datetime2(0)) AT TIME ZONE 'W. Europe Standard Time', 120)
                FROM (VALUES ('2025-10-26 02:10'), ('2025-10-26 03:10')) AS times (t)"""))
        .containsExactly("2025-10-26 02:10:00 +02:00", "2025-10-26 03:10:00 +01:00");
  }

  @Test
  void cleanupCanPassTheStartOfARunningSnapshot() {
    track("id int PRIMARY KEY");
    capture("ALTER DATABASE shop SET ALLOW_SNAPSHOT_ISOLATION ON", "INSERT t VALUES (1), (2)");
    String start = maxLsn();
    capture("INSERT t VALUES (3)", "INSERT t VALUES (4)");
    cleanUpDuring("FROM t", 1);
    assertThat(sa.run("SET TRANSACTION ISOLATION LEVEL SNAPSHOT; SELECT id FROM t")).hasSize(4);
    assertThat(sa.value("sys.fn_cdc_get_min_lsn('dbo_t')")).isGreaterThan(start);
    assertThat(changes("id")).containsExactly("4");
  }

  @Test
  void aPlainCastOfAParameterUsesTheDatabasesCodePage() throws SQLException {
    sa.run(
        "CREATE TABLE t (k varchar(5) COLLATE Cyrillic_General_CI_AS PRIMARY KEY); INSERT t VALUES (N'ж')");
    try (PreparedStatement query =
        sa.connection()
            .prepareStatement(
                """
                SELECT CONCAT(CAST(SQL_VARIANT_PROPERTY(?, 'BaseType') AS sysname), ' ', CAST(? AS varchar(5)), ' ',
                  (SELECT COUNT(*) FROM t WHERE k = CAST(? AS varchar(5))), ' ',
                  (SELECT COUNT(*) FROM t WHERE k = CAST(? COLLATE Cyrillic_General_CI_AS AS varchar(5))))""")) {
      for (int parameter = 1; parameter <= 4; parameter++) {
        query.setString(parameter, "ж");
      }
      ResultSet result = query.executeQuery();
      assertThat(result.next()).isTrue();
      assertThat(result.getString(1)).isEqualTo("nvarchar ? 0 1");
    }
  }

  @Test
  void thereIsNoRowComparisonAndABoundWithOrReadsEarlierRows() throws SQLException {
    sa.run(
        "CREATE TABLE t (a int, b int, PRIMARY KEY (a, b)); INSERT t VALUES (1, 1), (1, 2), (2, 1)");
    assertThat(sa.error("SELECT * FROM t WHERE (a, b) > (1, 1)")).isIn(102, 4145);
    // A lock on the row below the bound shows which query touches it.
    connect("sa", "shop").run("BEGIN TRANSACTION; DELETE t WHERE a = 1 AND b = 1");
    sa.run("SET LOCK_TIMEOUT 0");
    assertThat(sa.error("SELECT * FROM t WHERE a > 1 OR (a = 1 AND b > 1)")).isEqualTo(1222);
    assertThat(sa.run("SELECT * FROM t WHERE a = 1 AND b > 1; SELECT * FROM t WHERE a > 1"))
        .containsExactly("1|2", "2|1");
  }

  @Test
  void aReadOnlyDatabaseServesItsChangeTablesAndTakesNoWrites() throws SQLException {
    track("id int PRIMARY KEY");
    capture("INSERT t VALUES (1)");
    String head = maxLsn();
    sa.run("INSERT t VALUES (2); ALTER DATABASE shop SET READ_ONLY");
    SqlClient reader = connect("sa", "shop");
    assertThat(
            reader.value(
                "DATABASEPROPERTYEX(DB_NAME(), 'Updateability'), sys.fn_cdc_get_max_lsn()"))
        .isEqualTo("READ_ONLY|" + head);
    assertThat(changes("id")).containsExactly("1");
    assertThat(reader.error("DELETE t")).isEqualTo(3906);
    assertThat(reader.error("CREATE TABLE u (id int)")).isEqualTo(3906);
    assertThat(reader.error("EXEC sys.sp_cdc_scan")).isEqualTo(3906);
    assertThat(reader.run("SELECT id INTO #copy FROM t; SELECT COUNT(*) FROM #copy"))
        .containsExactly("2");
    capture("ALTER DATABASE shop SET READ_WRITE");
    assertThat(changes("id")).containsExactly("1", "2");
  }

  @Test
  void aSecondStatementWaitsUntilTheDriverHasLoadedTheFirstResult() throws SQLException {
    try (Statement statement = sa.connection().createStatement();
        ResultSet open =
            statement.executeQuery(
                "SELECT value FROM GENERATE_SERIES(1, 20000); CREATE TABLE finished (id int)")) {
      assertThat(open.next()).isTrue();
      assertThat(sa.value("COUNT(*) FROM finished")).isEqualTo("0");
      simulator.close();
      int count = 1;
      while (open.next()) {
        count++;
      }
      assertThat(count).isEqualTo(20000);
    }
  }

  @Test
  void theOldGettersShiftSomeTimes() throws SQLException {
    try (Statement statement = sa.connection().createStatement();
        ResultSet row =
            statement.executeQuery(
                """
                SELECT CAST('2024-03-10 02:30' AS datetime2), CAST('1582-10-10' AS datetimeoffset),
                  CAST(CAST('1582-10-10' AS datetimeoffset) AS datetime2)""")) {
      assertThat(row.next()).isTrue();
      ZoneId zone = ZoneId.of("America/New_York");
      Instant shifted =
          row.getTimestamp(1, java.util.Calendar.getInstance(TimeZone.getTimeZone(zone)))
              .toInstant();
      assertThat(LocalDateTime.ofInstant(shifted, zone)).isEqualTo("2024-03-10T03:30");
      assertThat(row.getObject(1, LocalDateTime.class)).isEqualTo("2024-03-10T02:30");
      assertThat(row.getObject(2, OffsetDateTime.class).toLocalDate()).isEqualTo("1582-10-20");
      assertThat(row.getObject(3, LocalDateTime.class)).isEqualTo("1582-10-10T00:00");
    }
  }
}
