package io.tailrace.pipeline.testing;

import io.tailrace.core.log.Lsn;
import io.tailrace.simulator.Simulator;
import io.tailrace.sqlserver.CaptureAdmin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A scratch database with CDC, reached through T-SQL alone. It is on the simulator, unless {@code
 * TAILRACE_TEST_JDBC_URL} names a server, with a sysadmin's user and password in it.
 */
public final class Source implements AutoCloseable {
  private static final String REAL_URL = System.getenv("TAILRACE_TEST_JDBC_URL");

  public final String database;
  private final String serverUrl;
  private final Simulator simulator;
  private final Path sqlLog;
  private final Connection admin;

  /** Only the simulator can be configured, so a test that does so is skipped on a real server. */
  Source(Path folder, String databaseOptions, Consumer<Simulator.Builder> configure)
      throws SQLException {
    sqlLog = folder.resolve("sql.jsonl");
    database = "tailrace_test_" + UUID.randomUUID().toString().substring(0, 8);
    if (REAL_URL == null) {
      Simulator.Builder builder =
          Simulator.builder().scanInterval(Duration.ofHours(1)).logSql(sqlLog);
      if (configure != null) {
        configure.accept(builder);
      }
      simulator = builder.start();
      serverUrl =
          "jdbc:sqlserver://127.0.0.1:%d;encrypt=false;user=sa;password=tailrace"
              .formatted(simulator.port());
    } else {
      org.junit.jupiter.api.Assumptions.assumeTrue(configure == null, "needs the simulator");
      simulator = null;
      serverUrl = REAL_URL;
    }
    admin = DriverManager.getConnection(serverUrl + ";applicationName=test");
    sql(
        "CREATE DATABASE " + database + " " + databaseOptions,
        "USE " + database,
"""
IF DB_ID('rdsadmin') IS NOT NULL EXEC msdb.dbo.rds_cdc_enable_db %1$s
ELSE IF DB_ID('gcloud_cloudsqladmin') IS NOT NULL EXEC msdb.dbo.gcloudsql_cdc_enable_db %1$s
ELSE EXEC sys.sp_cdc_enable_db"""
            .formatted("'" + database + "'"));
  }

  public String url() {
    return serverUrl + ";databaseName=" + database;
  }

  /** The URL with no login in it. */
  public String anonymousUrl() {
    return url().replaceAll("(?i);(user|password)=[^;]*", "");
  }

  /** For faults. It skips the test on a real server. */
  public Simulator simulator() {
    org.junit.jupiter.api.Assumptions.assumeTrue(simulator != null, "needs the simulator");
    return simulator;
  }

  /** Another session, as of an application that writes. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url() + ";applicationName=test");
  }

  /** Runs each text as one batch. */
  public synchronized void sql(String... batches) {
    for (String batch : batches) {
      try (Statement statement = admin.createStatement()) {
        boolean more = statement.execute(batch);
        while (more || statement.getUpdateCount() != -1) {
          more = statement.getMoreResults();
        }
      } catch (SQLException failure) {
        throw new IllegalStateException(batch, failure);
      }
    }
  }

  /** Creates a table in dbo, runs some statements, and then enables CDC on it. */
  public void table(String name, String columns, String... beforeEnabling) {
    sql("CREATE TABLE dbo.[%s] (%s)".formatted(name, columns));
    sql(beforeEnabling);
    enable(name, "");
  }

  /** Creates a table in dbo, runs some statements, and then enables change tracking on it. */
  public void trackedTable(String name, String columns, String... beforeEnabling) {
    sql("CREATE TABLE dbo.[%s] (%s)".formatted(name, columns));
    sql(beforeEnabling);
    sql(
        CaptureAdmin.trackDatabase(),
        "ALTER TABLE dbo.[%s] ENABLE CHANGE_TRACKING".formatted(name));
  }

  public void enable(String table, String furtherParameters) {
    sql(
        "EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'%s', @role_name = NULL%s"
            .formatted(table, furtherParameters.isEmpty() ? "" : ", " + furtherParameters));
    if (simulator == null) {
      stopCaptureJob();
    }
  }

  public void disable(String table, String instance) {
    sql(
        "EXEC sys.sp_cdc_disable_table @source_schema = N'dbo', @source_name = N'%s', @capture_instance = N'%s'"
            .formatted(table, instance));
  }

  /**
   * Captures all that is committed. Nothing else does, so that tests decide how far capture lags.
   */
  public void capture() {
    sql("EXEC sys.sp_cdc_scan @maxtrans = 100000");
  }

  public Lsn head() {
    return Lsn.parse(rows("SELECT sys.fn_cdc_get_max_lsn()").get(0));
  }

  /**
   * Raises an instance's low watermark. The server lowers the mark to the first commit of the same
   * time, so a test that needs it exact makes its commits {@link #apart}.
   */
  public void cleanUp(String instance, Lsn lowWatermark) {
    sql(
        "EXEC sys.sp_cdc_cleanup_change_table @capture_instance = N'%s', @low_water_mark = %s"
            .formatted(instance, lowWatermark));
  }

  /** Runs each batch at a later commit time than all before it. */
  public void apart(String... batches) {
    for (String batch : batches) {
      sql("WAITFOR DELAY '00:00:00.030'", batch);
    }
  }

  /** Each row as its values' text, joined by commas. */
  public synchronized List<String> rows(String query) {
    try (Statement statement = admin.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner(",");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(String.valueOf(result.getString(column)));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException failure) {
      throw new IllegalStateException(query, failure);
    }
  }

  /** The product's requests so far, as the simulator logged them: one JSON object each. */
  public List<String> productRequests() {
    simulator();
    try (Stream<String> lines = Files.lines(sqlLog)) {
      return lines.filter(line -> line.matches(".*?\"program\": ?\"tailrace\".*")).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() throws SQLException, IOException {
    if (simulator == null) {
      sql(
          "USE master",
          "ALTER DATABASE %1$s SET SINGLE_USER WITH ROLLBACK IMMEDIATE; DROP DATABASE %1$s"
              .formatted(database));
      admin.close();
      return;
    }
    admin.close();
    simulator.close();
    // Kept for a check of their syntax by Microsoft's parser.
    Path kept =
        Files.createDirectories(Path.of("target", "product-sql")).resolve(database + ".jsonl");
    Files.write(kept, productRequests().stream().distinct().toList());
  }

  /**
   * A real server starts the job with its first table, and refuses a scan by hand while it runs.
   */
  private void stopCaptureJob() {
    sql(
        """
        WAITFOR DELAY '00:00:02';
        BEGIN TRY EXEC sys.sp_cdc_stop_job @job_type = N'capture'; END TRY BEGIN CATCH END CATCH;
        WAITFOR DELAY '00:00:02';""");
  }
}
