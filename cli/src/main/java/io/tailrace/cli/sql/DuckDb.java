package io.tailrace.cli.sql;

import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** An empty DuckDB in memory, in UTC, that spills to a scratch folder and downloads nothing. */
final class DuckDb implements AutoCloseable {
  /** The schema of the rows that are copied in. */
  static final String COPIES = "_tailrace";

  private final DuckDBConnection connection;

  DuckDb() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    // A streamed result that meets an error just ends, and would pass for a whole one.
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "false");
    // DuckDB makes the folder when it first spills, and removes it when it closes.
    Path scratch =
        Path.of(System.getProperty("java.io.tmpdir"), "tailrace-sql-" + UUID.randomUUID());
    settings.setProperty("temp_directory", scratch.toString());
    connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
    execute("SET TimeZone = 'UTC'; CREATE SCHEMA " + COPIES);
  }

  Statement statement() throws SQLException {
    return connection.createStatement();
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = statement()) {
      statement.execute(sql);
    }
  }

  /** Creates a table in {@link #COPIES}, and opens it for rows. */
  DuckDBAppender newCopy(String name, String columns) throws SQLException {
    execute("CREATE TABLE %s.%s (%s)".formatted(COPIES, name, columns));
    return connection.createAppender(COPIES, name);
  }

  static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String text(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
