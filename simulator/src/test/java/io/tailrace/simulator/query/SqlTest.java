package io.tailrace.simulator.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.Simulator;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a database of its own on a shared simulator, reached through the driver. */
abstract class SqlTest {
  private static final AtomicInteger DATABASES = new AtomicInteger();
  private static Simulator simulator;

  private final List<Connection> connections = new ArrayList<>();
  final String database = "test" + DATABASES.incrementAndGet();
  Session sql;

  /** A connection whose results are text: values joined by commas, and rows by spaces. */
  record Session(Connection connection) {
    String run(String batch) {
      StringJoiner rows = new StringJoiner(" ");
      try (Statement statement = connection.createStatement()) {
        for (boolean result = statement.execute(batch);
            result || statement.getUpdateCount() != -1;
            result = statement.getMoreResults()) {
          if (result) {
            addRows(statement.getResultSet(), rows);
          }
        }
      } catch (SQLException e) {
        rows.add("error " + e.getErrorCode() + ": " + e.getMessage());
      }
      return rows.toString();
    }

    void gives(String batch, String rows) {
      assertThat(run(batch)).as(batch).isEqualTo(rows);
    }

    void does(String batch) {
      gives(batch, "");
    }

    void fails(String batch, int errorNumber) {
      assertThat(run(batch)).as(batch).contains("error " + errorNumber + ":");
    }

    CompletableFuture<String> start(String batch) {
      return CompletableFuture.supplyAsync(() -> run(batch), task -> new Thread(task).start());
    }

    private static void addRows(ResultSet result, StringJoiner rows) throws SQLException {
      while (result.next()) {
        StringJoiner row = new StringJoiner(",");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
    }
  }

  @BeforeAll
  static void startSimulator() {
    simulator = Simulator.builder().start();
  }

  @AfterAll
  static void stopSimulator() {
    simulator.close();
  }

  @BeforeEach
  void createDatabase() throws SQLException {
    simulator.runScript("CREATE DATABASE " + database);
    sql = connect();
  }

  @AfterEach
  void closeConnections() throws SQLException {
    for (Connection connection : connections) {
      connection.close();
    }
  }

  Session connect() throws SQLException {
    Connection connection =
        DriverManager.getConnection(simulator.jdbcUrl(database), "sa", "tailrace");
    connections.add(connection);
    return new Session(connection);
  }
}
