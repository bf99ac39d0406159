package io.tailrace.proof;

import io.tailrace.proof.oracle.Aliases;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A connection to the source that never waits for a lock, so that one thread can drive many. */
final class Session implements AutoCloseable {
  private static final int LOCK_TIMEOUT = 1222;

  private final Connection connection;

  private final Aliases aliases;

  Session(String url, Aliases aliases) {
    this.aliases = aliases;
    try {
      connection = DriverManager.getConnection(url + ";applicationName=workload", "sa", "tailrace");
    } catch (SQLException failure) {
      throw new IllegalStateException(failure);
    }
    attempt("SET LOCK_TIMEOUT 0");
  }

  /** Runs a batch. If it meets a lock, the session's transaction is rolled back. */
  boolean attempt(String batch) {
    try (Statement statement = connection.createStatement()) {
      boolean more =
          statement.execute(
              "BEGIN TRY "
                  + aliases.spell(batch)
                  + " END TRY BEGIN CATCH IF @@TRANCOUNT > 0 ROLLBACK; THROW; END CATCH");
      while (more || statement.getUpdateCount() != -1) {
        more = statement.getMoreResults();
      }
      return true;
    } catch (SQLException failure) {
      if (failure.getErrorCode() == LOCK_TIMEOUT
          || failure.getMessage().contains("returned was " + LOCK_TIMEOUT)) {
        return false;
      }
      throw new IllegalStateException(batch, failure);
    }
  }

  List<List<String>> query(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(aliases.spell(sql))) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException failure) {
      throw new IllegalStateException(sql, failure);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
