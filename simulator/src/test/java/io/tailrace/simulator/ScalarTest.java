package io.tailrace.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Conversions, operators and built-in functions: an expression and its result on each line. */
class ScalarTest {
  private static Simulator simulator;
  private static Connection connection;

  @BeforeAll
  static void start() throws SQLException {
    simulator = Simulator.builder().start();
    connection = Clients.connect(simulator, "");
  }

  @AfterAll
  static void stop() throws SQLException {
    connection.close();
    simulator.close();
  }

  @ParameterizedTest(name = "{0}")
  @CsvFileSource(
      resources = {"conversions.txt", "operators.txt", "functions.txt"},
      delimiterString = "=>",
      quoteCharacter = '`')
  void gives(String expression, String expected) {
    assertThat(evaluate(expression)).isEqualTo(expected);
  }

  private static String evaluate(String expression) {
    try {
      return Objects.requireNonNullElse(
          Clients.column(connection, "SELECT " + expression).get(0), "NULL");
    } catch (SQLException e) {
      return e.getErrorCode() == 0 || e.getErrorCode() == 50000
          ? e.getMessage()
          : "error " + e.getErrorCode();
    }
  }
}
