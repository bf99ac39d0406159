package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import io.tailrace.simulator.engine.SqlClient;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestoreTest extends ServerFixture {
  private static final String RESTORE =
      "USE master; RESTORE DATABASE shop FROM DISK = 'b' WITH REPLACE; USE shop";

  @BeforeEach
  void backUpWithOneChangeCapturedAndOneNot() {
    track("id int PRIMARY KEY");
    capture("INSERT t VALUES (1)");
    sa.run("INSERT t VALUES (2); BACKUP DATABASE shop TO DISK = 'b' WITH INIT");
  }

  @Test
  void newCommitsReuseOldLsns() {
    capture("INSERT t VALUES (3)");
    String position = maxLsn();
    String time = sa.value("sys.fn_cdc_map_lsn_to_time(0x" + position + ")");
    sa.run(RESTORE);
    assertThat(maxLsn()).isLessThan(position);

    capture("INSERT t VALUES (4)", "INSERT t VALUES (5)");
    assertThat(changes("id")).containsExactly("1", "2", "4", "5");
    assertThat(maxLsn()).isGreaterThan(position);
    assertThat(sa.value("sys.fn_cdc_map_lsn_to_time(0x" + position + ")")).isNotEqualTo(time);
  }

  @Test
  void aRestoreStartsAFork() {
    String database = recovery("database_guid", "shop");
    String fork = recovery("recovery_fork_guid", "shop");
    sa.run(RESTORE + "; RESTORE DATABASE copy FROM DISK = 'b'");

    assertThat(recovery("database_guid", "shop"))
        .isEqualTo(database)
        .isNotEqualTo(recovery("database_guid", "copy"));
    assertThat(recovery("recovery_fork_guid", "shop")).isNotEqualTo(fork);
    assertThat(recovery("family_guid", "shop")).isEqualTo(recovery("family_guid", "copy"));
  }

  @Test
  void anotherNameKeepsCdcOnlyIfAsked() {
    sa.run(
        "RESTORE DATABASE plain FROM DISK = 'b'; RESTORE DATABASE kept FROM DISK = 'b' WITH KEEP_CDC, MOVE 'a' TO 'b'");
    assertThat(sa.run("SELECT name FROM sys.databases WHERE is_cdc_enabled = 1"))
        .containsExactly("shop", "kept");
    assertThat(sa.value("COUNT(*) FROM plain.dbo.t")).isEqualTo("2");
  }

  @Test
  void aDatabaseOnItsOwnCapturesOnceItHasAJob() throws InterruptedException {
    sa.run("RESTORE DATABASE kept FROM DISK = 'b' WITH KEEP_CDC; USE kept");
    assertThat(sa.run("EXEC sys.sp_cdc_help_jobs")).isEmpty();
    sa.run("EXEC sys.sp_cdc_add_job 'capture', @start_job = 0; EXEC sys.sp_cdc_start_job");
    await(() -> changes("id").size() == 2);
  }

  @Test
  void aRestoreNeedsTheDatabaseToItself() throws SQLException {
    assertThat(sa.error("RESTORE DATABASE shop FROM DISK = 'b'")).isEqualTo(3102);
    SqlClient other = connect("sa", "shop");
    assertThat(sa.error(RESTORE)).isEqualTo(3101);

    sa.run("ALTER DATABASE shop SET SINGLE_USER WITH ROLLBACK IMMEDIATE;" + RESTORE);
    assertThat(other.error("SELECT 1")).isEqualTo(596);
    assertThat(connect("sa", "shop").value("COUNT(*) FROM t")).isEqualTo("2");
  }

  private String recovery(String column, String database) {
    return sa.value(
        column
            + " FROM sys.database_recovery_status WHERE database_id = DB_ID('"
            + database
            + "')");
  }
}
