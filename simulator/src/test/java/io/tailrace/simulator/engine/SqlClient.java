package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A JDBC connection that gives results as text: one string a row, with {@code |} between values.
 */
public final class SqlClient implements AutoCloseable {
  private final Connection connection;

  SqlClient(Connection connection) {
    this.connection = connection;
  }

  public Connection connection() {
    return connection;
  }

  /** Runs a batch, and gives the rows of all its result sets. */
  public List<String> run(String sql) {
    List<String> results = outcome(sql);
    assertThat(results).as(sql).noneMatch(line -> line.startsWith("error "));
    return results;
  }

  public String value(String expression) {
    List<String> rows = run("SELECT " + expression);
    assertThat(rows).hasSize(1);
    return rows.get(0);
  }

  /** The number of the first error of a batch that must fail. */
  public int error(String sql) {
    return outcome(sql).stream()
        .filter(line -> line.startsWith("error "))
        .map(line -> Integer.parseInt(line.substring(6, line.indexOf(':'))))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No error from " + sql));
  }

  /** Rows and errors in their order, each error as its number alone. */
  public List<String> trace(String sql) {
    return outcome(sql).stream()
        .map(line -> line.replaceFirst("(?s)^(error \\d+):.*", "$1"))
        .toList();
  }

  private List<String> outcome(String sql) {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      boolean more = true;
      for (boolean first = true; more; first = false) {
        try {
          if (first ? statement.execute(sql) : statement.getMoreResults()) {
            read(statement.getResultSet(), lines);
          } else {
            more = statement.getUpdateCount() != -1;
          }
        } catch (SQLException failure) {
          // Asking for the next exception would make the driver drop the results that follow.
          lines.add("error " + failure.getErrorCode() + ": " + failure.getMessage());
          more = !connection.isClosed();
        }
      }
    } catch (SQLException failure) {
      throw new AssertionError(sql, failure);
    }
    return lines;
  }

  private static void read(ResultSet rows, List<String> lines) throws SQLException {
    while (rows.next()) {
      List<String> values = new ArrayList<>();
      for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
        values.add(Objects.requireNonNullElse(rows.getString(column), "NULL"));
      }
      lines.add(String.join("|", values));
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
