package io.tailrace.simulator;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Reaches a simulator through Microsoft's driver. */
final class Clients {
  private Clients() {}

  static Connection connect(Simulator simulator, String properties) throws SQLException {
    return DriverManager.getConnection(
        simulator.jdbcUrl("master") + ";connectRetryCount=0;" + properties, "sa", "tailrace");
  }

  /** The first column of every row. */
  static List<String> column(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }
}
