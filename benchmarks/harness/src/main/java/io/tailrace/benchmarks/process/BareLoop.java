package io.tailrace.benchmarks.process;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Fetches every value of some queries, each on a connection of its own, and keeps none. */
public final class BareLoop {
  private BareLoop() {}

  /** Takes a JDBC URL and the queries, and prints how many rows each gave. */
  public static void main(String[] arguments) throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<Long>> counts =
          Arrays.stream(arguments, 1, arguments.length)
              .map(query -> threads.submit(() -> fetch(arguments[0], query)))
              .toList();
      for (Future<Long> count : counts) {
        System.out.println(count.get());
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static long fetch(String url, String query) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      int[] types = new int[result.getMetaData().getColumnCount()];
      for (int i = 0; i < types.length; i++) {
        types[i] = result.getMetaData().getColumnType(i + 1);
      }
      long rows = 0;
      while (result.next()) {
        for (int i = 0; i < types.length; i++) {
          fetch(result, i + 1, types[i]);
        }
        rows++;
      }
      return rows;
    }
  }

  /** By the cheapest getter of each type: {@code getObject} would build a calendar for a date. */
  private static void fetch(ResultSet result, int position, int type) throws SQLException {
    switch (type) {
      case Types.BIT -> result.getBoolean(position);
      case Types.SMALLINT, Types.INTEGER, Types.BIGINT -> result.getLong(position);
      case Types.DOUBLE -> result.getDouble(position);
      case Types.DECIMAL -> result.getBigDecimal(position);
      case Types.DATE -> result.getObject(position, LocalDate.class);
      case Types.TIMESTAMP -> result.getObject(position, LocalDateTime.class);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> result.getBytes(position);
      default -> result.getString(position);
    }
  }
}
