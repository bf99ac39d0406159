package io.tailrace.simulator.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IsolationTest extends SqlTest {
  private Session other;

  @BeforeEach
  void createTable() throws SQLException {
    sql.does("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT t VALUES (1, 0), (2, 0), (5, 0)");
    other = connect();
  }

  @Test
  void readCommittedWaitsForWritersAndNolockDoesNot() throws Exception {
    other.does("BEGIN TRAN; INSERT t VALUES (3, 9); DELETE t WHERE id = 1");
    sql.fails("SET LOCK_TIMEOUT 20; SELECT * FROM t", 1222);
    sql.gives("SELECT id FROM t WITH (NOLOCK)", "2 3 5");
    sql.gives("SELECT id FROM t WITH (READPAST)", "2 5");
    Future<String> read = sql.start("SET LOCK_TIMEOUT -1; SELECT id FROM t");
    other.does("WAITFOR DELAY '00:00:00.050'; ROLLBACK");
    assertThat(read.get()).isEqualTo("1 2 5");
  }

  @Test
  void readCommittedSnapshotReadsTheLastCommit() {
    sql.does("ALTER DATABASE " + database + " SET READ_COMMITTED_SNAPSHOT ON; SET LOCK_TIMEOUT 0");
    other.does("BEGIN TRAN; UPDATE t SET v = 1");
    sql.gives("BEGIN TRAN; SELECT SUM(v) FROM t", "0");
    sql.fails("SELECT SUM(v) FROM t WITH (READCOMMITTEDLOCK)", 1222);
    other.does("COMMIT");
    sql.gives("SELECT SUM(v) FROM t", "3");
  }

  @Test
  void aSnapshotStartsAtTheFirstReadAndFailsOnConflicts() {
    String begin = "SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRAN; ";
    sql.fails(begin + "SELECT * FROM t", 3952);
    other.does("ALTER DATABASE " + database + " SET ALLOW_SNAPSHOT_ISOLATION ON");
    sql.does("IF @@TRANCOUNT > 0 ROLLBACK; " + begin);
    other.does("UPDATE t SET v = 1");
    sql.gives("SELECT SUM(v) FROM t", "3");
    other.does("UPDATE t SET v = 2; DELETE t WHERE id = 5");
    sql.gives("SELECT SUM(v) FROM t", "3");
    sql.fails("UPDATE t SET v = 9 WHERE id = 1", 3960);
    sql.gives("SELECT @@TRANCOUNT; " + begin + "SELECT SUM(v) FROM t", "0 4");
    other.does("ALTER TABLE t ADD w int");
    sql.fails("SELECT SUM(v) FROM t", 3961);
    other.fails(
        "BEGIN TRAN; SELECT v FROM t; SET TRANSACTION ISOLATION LEVEL SNAPSHOT; SELECT v FROM t",
        3951);
  }

  @Test
  void tableLocksHoldUntilTheTransactionEnds() {
    sql.does("SET LOCK_TIMEOUT 0");
    other.gives("BEGIN TRAN; SELECT TOP (1) id FROM t WITH (TABLOCK, HOLDLOCK)", "1");
    sql.gives("SELECT COUNT(*) FROM t", "3");
    sql.fails("INSERT t VALUES (9, 0)", 1222);
    other.gives("SELECT TOP (0) id FROM t WITH (TABLOCKX)", "");
    sql.fails("SELECT COUNT(*) FROM t", 1222);
    other.does("COMMIT; BEGIN TRAN; INSERT t VALUES (9, 0)");
    sql.fails("SELECT TOP (1) id FROM t WITH (TABLOCK, HOLDLOCK)", 1222);
    sql.fails("ALTER TABLE t ADD w int", 1222);
  }

  @Test
  void repeatableReadKeepsRowsAndSerializableKeepsRanges() {
    sql.does("SET LOCK_TIMEOUT 0");
    String read = "BEGIN TRAN; SELECT COUNT(*) FROM t WHERE id BETWEEN 2 AND 4";
    other.gives("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; " + read, "1");
    sql.fails("UPDATE t SET v = 1 WHERE id = 2", 1222);
    sql.does("UPDATE t SET v = 1 WHERE id = 1; INSERT t VALUES (3, 0)");
    other.gives("COMMIT; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; " + read, "2");
    sql.fails("INSERT t VALUES (4, 0)", 1222);
    sql.does("INSERT t VALUES (9, 0)");
  }

  @Test
  void anUpdateLockKeepsOutWritersButNotReaders() {
    other.gives("BEGIN TRAN; SELECT v FROM t WITH (UPDLOCK) WHERE id = 1", "0");
    sql.gives("SET LOCK_TIMEOUT 0; SELECT v FROM t WHERE id = 1", "0");
    sql.fails("UPDATE t SET v = 1 WHERE id = 1", 1222);
  }

  @Test
  void anInsertWaitsToLearnWhetherItsKeyIsTaken() throws Exception {
    other.does("BEGIN TRAN; INSERT t VALUES (7, 1)");
    sql.fails("SET LOCK_TIMEOUT 0; INSERT t VALUES (7, 2)", 1222);
    Future<String> insert = sql.start("SET LOCK_TIMEOUT -1; INSERT t VALUES (7, 2)");
    other.does("WAITFOR DELAY '00:00:00.050'; COMMIT");
    assertThat(insert.get()).startsWith("error 2627");
  }

  @Test
  void theDeadlockVictimIsTheOneWithLowPriority() throws Exception {
    sql.does("SET DEADLOCK_PRIORITY LOW; BEGIN TRAN; UPDATE t SET v = 1 WHERE id IN (1, 5)");
    other.does("BEGIN TRAN; UPDATE t SET v = 2 WHERE id = 2");
    Future<String> victim = sql.start("UPDATE t SET v = 1 WHERE id = 2");
    other.does("UPDATE t SET v = 2 WHERE id = 1; COMMIT");
    assertThat(victim.get()).startsWith("error 1205");
    sql.gives("SELECT @@TRANCOUNT; SELECT v FROM t", "0 2 2 0");
  }

  @Test
  void concurrentIncrementsAreNotLost() throws Exception {
    String loop =
        "SET NOCOUNT ON; DECLARE @n int = 0; WHILE @n < 2000 BEGIN UPDATE t SET v += 1 WHERE id = 2; SET @n += 1 END";
    Future<String> first = other.start(loop);
    sql.does(loop);
    assertThat(first.get()).isEmpty();
    sql.gives("SELECT v FROM t WHERE id = 2", "4000");
  }

  @Test
  void aQueryTimeoutEndsALockWaitAndUndoesTheStatement() throws SQLException {
    other.does("BEGIN TRAN; INSERT t VALUES (7, 1)");
    try (Statement statement = sql.connection().createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.execute("INSERT t VALUES (6, 0), (7, 0)"))
          .isInstanceOf(SQLTimeoutException.class);
    }
    other.does("ROLLBACK");
    sql.gives("SELECT id FROM t", "1 2 5");
  }
}
