package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Types;
import org.junit.jupiter.api.Test;

class BatchTest extends ServerFixture {
  @Test
  void runsLoopsAndBranches() {
    assertThat(
            sa.run(
                """
                DECLARE @i int = 0, @text varchar(3) = ''
                IF 1 = 0 BEGIN DECLARE @skipped int = 1 END
                WHILE 1 = 1 BEGIN
                  SET @i += 1
                  IF @i % 2 = 0 CONTINUE ELSE IF @i > 9 BREAK
                  SELECT @text += CAST(@i AS varchar)
                END
                SELECT @i, @text, @skipped RETURN SELECT 'unreached'"""))
        .containsExactly("11|135|NULL");
  }

  @Test
  void eachKindOfErrorEndsItsOwnShare() {
    sa.run("CREATE TABLE t (id int PRIMARY KEY); INSERT t VALUES (1)");

    assertThat(sa.trace("INSERT t VALUES (1); SELECT @@ERROR; SELECT @@ERROR"))
        .containsExactly("error 2627", "2627", "0");
    assertThat(sa.trace("SELECT 1; SELECT * FROM none; SELECT 2"))
        .containsExactly("1", "error 208");
    assertThat(sa.trace("EXEC ('SELECT * FROM none; SELECT 1'); SELECT 2"))
        .containsExactly("error 208", "2");
    assertThat(sa.trace("SELECT 1; SELECT @undeclared")).containsExactly("error 137");
    assertThat(sa.trace("BEGIN TRAN; DELETE t; DECLARE @n int = 'x'; SELECT 2"))
        .containsExactly("error 245");
    assertThat(sa.value("@@TRANCOUNT, COUNT(*) FROM t")).isEqualTo("0|1");
    assertThat(sa.trace("RAISERROR('a', 16, 1); SELECT 1; THROW 50001, 'b', 1; SELECT 2"))
        .containsExactly("error 50000", "1", "error 50001");
  }

  @Test
  void catchSeesTheErrorButNotOneOfCompilingItsOwnScope() {
    String handler = " END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH SELECT ERROR_NUMBER()";

    assertThat(sa.trace("BEGIN TRY SELECT 1 / 0" + handler)).containsExactly("8134", "NULL");
    assertThat(sa.trace("BEGIN TRY SELECT * FROM none" + handler)).containsExactly("error 208");
    assertThat(sa.trace("BEGIN TRY EXEC sp_executesql N'SELECT * FROM none'" + handler))
        .containsExactly("208", "NULL");
    assertThat(sa.trace("BEGIN TRY EXEC ('SELECT FROM')" + handler)).containsExactly("156", "NULL");
    assertThat(sa.trace("BEGIN TRY EXEC sys.sp_cdc_scan" + handler))
        .containsExactly("22901", "NULL");
    assertThat(
            sa.trace(
                """
                BEGIN TRY
                  RAISERROR('%s has %d', 16, 3, 'bin', 7)
                END TRY BEGIN CATCH SELECT ERROR_MESSAGE(), ERROR_STATE(), ERROR_LINE(); THROW END CATCH"""))
        .containsExactly("bin has 7|3|2", "error 50000");
  }

  @Test
  void xactAbortLeavesACaughtTransactionUncommittable() {
    sa.run("CREATE TABLE t (id int PRIMARY KEY); SET XACT_ABORT ON");

    assertThat(
            sa.trace(
                "BEGIN TRAN; INSERT t VALUES (1); BEGIN TRY INSERT t VALUES (1) END TRY BEGIN CATCH SELECT XACT_STATE() END CATCH"))
        .containsExactly("-1", "error 3998");
    assertThat(sa.value("XACT_STATE(), COUNT(*) FROM t")).isEqualTo("0|0");
  }

  @Test
  void transactionsNestAndUndoDefinitionsButNotTableVariables() {
    assertThat(
            sa.run(
                """
                DECLARE @kept TABLE (id int)
                BEGIN TRAN; BEGIN TRAN
                CREATE TABLE t (id int); CREATE TABLE #t (id int); INSERT @kept VALUES (1)
                COMMIT; SELECT @@TRANCOUNT; ROLLBACK
                SELECT OBJECT_ID('t'), OBJECT_ID('tempdb..#t'), id FROM @kept"""))
        .containsExactly("1", "NULL|NULL|1");
    assertThat(sa.error("COMMIT")).isEqualTo(3902);
    assertThat(sa.error("BEGIN TRAN; CREATE DATABASE other")).isEqualTo(226);
  }

  @Test
  void dynamicSqlKeepsItsSettingsAndTablesToItself() {
    assertThat(
            sa.run(
                """
                CREATE TABLE #outer (name sysname); DECLARE @n int
                INSERT #outer EXEC sp_executesql
                  N'USE master; SET LOCK_TIMEOUT 5; CREATE TABLE #inner (id int); SELECT DB_NAME(); SET @b = @a + 1',
                  N'@a int, @b int OUTPUT', 1, @b = @n OUTPUT
                SELECT name, @n, DB_NAME(), @@LOCK_TIMEOUT, OBJECT_ID('tempdb..#inner') FROM #outer"""))
        .containsExactly("master|2|shop|-1|NULL");
    assertThat(sa.error("EXEC sp_executesql N'SELECT @a', N'@a int'")).isEqualTo(8178);
    assertThat(sa.error("EXEC sp_executesql 'SELECT 1'")).isEqualTo(214);
    assertThat(sa.error("EXEC no_such_procedure")).isEqualTo(2812);
  }

  @Test
  void theDriverPreparesCallsAndControlsTransactions() throws SQLException {
    sa.run("CREATE TABLE t (id int IDENTITY(7, 1), name nvarchar(9))");
    Connection connection = sa.connection();
    connection.setAutoCommit(false);
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT t VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
      for (int id = 7; id < 11; id++) {
        insert.setString(1, "n" + id);
        assertThat(insert.executeUpdate()).isEqualTo(1);
        ResultSet keys = insert.getGeneratedKeys();
        assertThat(keys.next()).isTrue();
        assertThat(keys.getInt(1)).isEqualTo(id);
        if (id == 8) {
          connection.commit();
        }
      }
    }
    connection.rollback();
    connection.setAutoCommit(true);
    assertThat(sa.run("SELECT name FROM t")).containsExactly("n7", "n8");

    try (CallableStatement call = connection.prepareCall("{? = call sys.sp_cdc_enable_db}")) {
      call.registerOutParameter(1, Types.INTEGER);
      call.execute();
      assertThat(call.getObject(1)).isEqualTo(0);
    }
    assertThat(sa.value("is_cdc_enabled FROM sys.databases WHERE name = 'shop'")).isEqualTo("1");
  }

  @Test
  void aCancelEndsAWaitThatCatchCannotStop() throws SQLException {
    try (Statement statement = sa.connection().createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(
              () ->
                  statement.execute(
                      "BEGIN TRY WAITFOR DELAY '01:00' END TRY BEGIN CATCH END CATCH"))
          .isInstanceOf(SQLTimeoutException.class);
    }
    assertThat(sa.value("1")).isEqualTo("1");
  }

  @Test
  void readsWaitForWritersUnlessTheyAreDirty() throws SQLException {
    sa.run("CREATE TABLE t (id int); SET LOCK_TIMEOUT 0");
    SqlClient writer = connect("sa", "shop");
    writer.run("BEGIN TRAN; INSERT t VALUES (1)");

    assertThat(sa.value("id FROM t WITH (NOLOCK)")).isEqualTo("1");
    assertThat(sa.error("SELECT id FROM t")).isEqualTo(1222);
    writer.close();
    assertThat(sa.run("SET LOCK_TIMEOUT -1; SELECT id FROM t")).isEmpty();
  }

  @Test
  void snapshotIsolationMustBeAllowedAndFailsAfterDdl() throws SQLException {
    sa.run("CREATE TABLE t (id int)");
    SqlClient reader = connect("sa", "shop");
    assertThat(reader.error("SET TRANSACTION ISOLATION LEVEL SNAPSHOT; SELECT id FROM t"))
        .isEqualTo(3952);
    sa.run("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON");
    reader.run("BEGIN TRAN; SELECT id FROM t");
    sa.run("INSERT t VALUES (1)");

    assertThat(reader.run("SELECT id FROM t")).isEmpty();
    sa.run("ALTER TABLE t ADD v int");
    assertThat(reader.error("SELECT id FROM t")).isEqualTo(3961);
    assertThat(reader.value("@@TRANCOUNT")).isEqualTo("0");
  }
}
