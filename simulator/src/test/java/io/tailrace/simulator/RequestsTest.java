package io.tailrace.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.sqlserver.jdbc.SQLServerConnectionPoolDataSource;
import java.sql.BatchUpdateException;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import javax.sql.PooledConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kinds of request that the JDBC driver sends, against the whole server. */
class RequestsTest {
  private Simulator simulator;
  private Connection connection;

  @BeforeEach
  void start() throws SQLException {
    simulator = Simulator.builder().start();
    simulator.runScript("CREATE TABLE item (id int PRIMARY KEY, name nvarchar(10))");
    connection = Clients.connect(simulator, "");
  }

  @AfterEach
  void stop() throws SQLException {
    connection.close();
    simulator.close();
  }

  private List<String> ids() throws SQLException {
    return Clients.column(connection, "SELECT id FROM item ORDER BY id");
  }

  @Test
  void aBatchGivesItsCountsResultsAndMessagesInOrder() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      assertThat(
              statement.execute(
                  "DECLARE @n int = 2; PRINT 'hello'; INSERT item (id) VALUES (1), (@n); SELECT id FROM item; DELETE item WHERE id = 1"))
          .isFalse();
      assertThat(statement.getUpdateCount()).isEqualTo(2);
      assertThat(statement.getWarnings().getMessage()).isEqualTo("hello");
      assertThat(statement.getMoreResults()).isTrue();
      assertThat(statement.getMoreResults()).isFalse();
      assertThat(statement.getUpdateCount()).isEqualTo(1);
      assertThat(statement.getMoreResults()).isFalse();
      assertThat(statement.getUpdateCount()).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"prepareMethod=prepexec", "prepareMethod=prepare"})
  void preparedStatementsRunManyTimesAndAreFreed(String properties) throws SQLException {
    try (Connection client = Clients.connect(simulator, properties)) {
      // Past ten closed statements, the driver frees their handles with a batch.
      for (int round = 0; round < 13; round++) {
        try (PreparedStatement insert =
            client.prepareStatement("INSERT item VALUES (? + " + 10 * round + ", ?)")) {
          for (int id = 0; id < 3; id++) {
            insert.setInt(1, id);
            insert.setString(2, "x");
            assertThat(insert.executeUpdate()).isEqualTo(1);
          }
        }
      }
    }
    assertThat(ids()).hasSize(39);
  }

  @Test
  void aPreparedBatchReportsEachCallAndGoesOnAfterAnError() throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement("INSERT item (id) VALUES (?)")) {
      for (int id : new int[] {1, 2, 3, 2, 4}) {
        insert.setInt(1, id);
        insert.addBatch();
      }
      assertThatThrownBy(insert::executeBatch)
          .isInstanceOfSatisfying(
              BatchUpdateException.class,
              e -> {
                assertThat(e.getErrorCode()).isEqualTo(2627);
                assertThat(e.getUpdateCounts())
                    .containsExactly(1, 1, 1, Statement.EXECUTE_FAILED, 1);
              });
    }
    assertThat(ids()).containsExactly("1", "2", "3", "4");
  }

  @Test
  void outputParametersComeBack() throws SQLException {
    try (CallableStatement call =
        connection.prepareCall(
            "EXEC sp_executesql N'SET @b = CONCAT(@a, ''!'')', N'@a int, @b nvarchar(9) OUTPUT', ?, ?")) {
      for (int value = 0; value < 3; value++) {
        call.setInt(1, value);
        call.registerOutParameter(2, java.sql.Types.NVARCHAR);
        call.execute();
        assertThat(call.getString(2)).isEqualTo(value + "!");
      }
    }
  }

  @Test
  void aPreparedStatementThatCannotCompileFailsEveryTime() throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement("SELECT * FROM missing WHERE id = ?")) {
      for (int execution = 0; execution < 3; execution++) {
        select.setInt(1, 1);
        assertThatThrownBy(select::executeQuery).hasMessage("Invalid object name 'missing'.");
      }
    }
  }

  @Test
  void transactionsAndSavepointsWork() throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute("INSERT item (id) VALUES (1)");
      connection.rollback();
      statement.execute("INSERT item (id) VALUES (2)");
      Savepoint savepoint = connection.setSavepoint("half");
      statement.execute("INSERT item (id) VALUES (3)");
      connection.rollback(savepoint);
      connection.commit();
    }
    assertThat(ids()).containsExactly("2");
  }

  @Test
  void theDriverFollowsAChangeOfDatabase() throws SQLException {
    simulator.runScript("CREATE DATABASE [a;b] COLLATE Cyrillic_General_CI_AS");
    connection.createStatement().execute("USE [a;b]");
    assertThat(connection.getCatalog()).isEqualTo("a;b");
    try (Connection direct =
            DriverManager.getConnection(
                simulator.jdbcUrl("a;b") + ";sendStringParametersAsUnicode=false",
                "sa",
                "tailrace");
        PreparedStatement select = direct.prepareStatement("SELECT ? + 'ж'")) {
      select.setString(1, "Ё");
      ResultSet result = select.executeQuery();
      result.next();
      assertThat(result.getString(1)).isEqualTo("Ёж");
    }
  }

  @Test
  void aPooledConnectionComesBackReset() throws SQLException {
    SQLServerConnectionPoolDataSource source = new SQLServerConnectionPoolDataSource();
    source.setURL(simulator.jdbcUrl("master"));
    PooledConnection pooled = source.getPooledConnection("sa", "tailrace");
    try {
      try (Connection first = pooled.getConnection()) {
        first.createStatement().execute("SET LOCK_TIMEOUT 5; CREATE TABLE #scratch (id int)");
      }
      assertThat(
              Clients.column(
                  pooled.getConnection(), "CREATE TABLE #scratch (id int); SELECT @@LOCK_TIMEOUT"))
          .containsExactly("-1");
    } finally {
      pooled.close();
    }
  }

  @Test
  void aMissingDatabaseRefusesTheLogin() {
    assertThatThrownBy(
            () ->
                DriverManager.getConnection(
                    simulator.jdbcUrl("missing") + ";connectRetryCount=0", "sa", "tailrace"))
        .isInstanceOfSatisfying(
            SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(4060));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WAITFOR DELAY '01:00'",
        "SELECT * FROM item",
        "DECLARE @n int; WHILE 1 = 1 SET @n = 1"
      })
  void aTimeoutEndsARequestThatWaitsOrSpins(String sql) throws SQLException {
    try (Connection writer = Clients.connect(simulator, "");
        Statement statement = connection.createStatement()) {
      writer.createStatement().execute("BEGIN TRANSACTION; INSERT item (id) VALUES (1)");
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.executeQuery(sql).next())
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("timed out");
    }
    // The writer has left, which rolls its transaction back.
    assertThat(ids()).isEmpty();
  }

  @Test
  void serverCursorsAreRefusedByName() throws SQLException {
    try (Statement scrolling =
        connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)) {
      assertThatThrownBy(() -> scrolling.executeQuery("SELECT 1"))
          .hasMessage("The simulator does not implement server cursors.");
    }
    assertThat(ids()).isEmpty();
  }
}
