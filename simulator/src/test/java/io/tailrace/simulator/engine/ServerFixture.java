package io.tailrace.simulator.engine;

import io.tailrace.simulator.Simulator;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a server of its own, with a connection as sa to its database {@code shop}. */
public abstract class ServerFixture {
  protected final MovableClock clock = new MovableClock();
  protected Simulator simulator;
  protected SqlClient sa;

  private final List<SqlClient> clients = new ArrayList<>();

  @BeforeEach
  final void startServer() throws SQLException {
    restart(builder -> {});
  }

  /** The job scans so seldom that only sp_cdc_scan captures, unless the options say otherwise. */
  protected final void restart(Consumer<Simulator.Builder> options) throws SQLException {
    stopServer();
    Simulator.Builder builder = Simulator.builder().clock(clock).scanInterval(Duration.ofHours(1));
    options.accept(builder);
    simulator = builder.start();
    simulator.runScript("CREATE DATABASE shop");
    sa = connect("sa", "shop");
  }

  @AfterEach
  final void stopServer() throws SQLException {
    for (SqlClient client : clients) {
      client.close();
    }
    clients.clear();
    if (simulator != null) {
      simulator.close();
    }
  }

  protected final SqlClient connect(String login, String database) throws SQLException {
    // The driver retries a refused database, and would hide a lost connection by making another.
    String url = simulator.jdbcUrl(database) + ";connectRetryCount=0";
    SqlClient client = new SqlClient(DriverManager.getConnection(url, login, "tailrace"));
    clients.add(client);
    return client;
  }

  /** Connects as a new user {@code reader}, who has no permissions yet. */
  protected final SqlClient reader() throws SQLException {
    sa.run("CREATE LOGIN reader WITH PASSWORD = 'tailrace'; CREATE USER reader FOR LOGIN reader");
    return connect("reader", "shop");
  }

  /** Creates {@code dbo.t} with the instance {@code dbo_t}. */
  protected final void track(String columns) {
    sa.run("EXEC sys.sp_cdc_enable_db; CREATE TABLE t (" + columns + ")");
    sa.run(enable("t", ""));
  }

  protected static String enable(String table, String moreArguments) {
    return "EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'%s', @role_name = NULL%s;"
        .formatted(table, moreArguments);
  }

  /** Runs each batch a second after the last, and then captures. */
  protected final void capture(String... batches) {
    for (String batch : batches) {
      clock.advance(Duration.ofSeconds(1));
      sa.run(batch);
    }
    sa.run("EXEC sys.sp_cdc_scan");
  }

  protected final List<String> changes(String columns) {
    return changes("dbo_t", columns);
  }

  protected final List<String> changes(String instance, String columns) {
    return sa.run(
        "SELECT %s FROM cdc.[%s_CT] ORDER BY __$start_lsn, __$command_id, __$seqval, __$operation"
            .formatted(columns, instance));
  }

  protected final String maxLsn() {
    return sa.value("sys.fn_cdc_get_max_lsn()");
  }

  /** Waits for something that another thread does. The suite's time limit ends a wait in vain. */
  protected static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(10);
    }
  }
}
