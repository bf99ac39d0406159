package io.tailrace.cli;

import io.tailrace.simulator.Simulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A simulator with the table dbo.orders, and pipeline files for it. */
final class TestShop implements AutoCloseable {
  static final String PASSWORD = "pine;}cone=71";
  static final String QUICK = "smart_closure: {min_runtime: 0s}";
  static final String ENDLESS = "smart_closure: {min_runtime: 20m}";

  final Simulator server =
      Simulator.builder().password(PASSWORD).scanInterval(Duration.ofMillis(100)).start();
  private final Path folder;

  TestShop(Path folder) {
    this.folder = folder;
    server.runScript("CREATE DATABASE shop\nGO\nUSE shop\nGO\nEXEC sys.sp_cdc_enable_db");
    addTable("orders", "id int PRIMARY KEY, note nvarchar(40)");
    change("INSERT INTO dbo.orders VALUES (1, N'one'), (2, N'two'), (3, N'três')");
  }

  void addTable(String name, String columns) {
    change(
        """
        CREATE TABLE dbo.[%1$s] (%2$s)
        GO
        EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'%1$s', @role_name = NULL
        """
            .formatted(name, columns));
  }

  /** Runs the script, and has capture take it up. */
  void change(String script) {
    server.runScript("USE shop\nGO\n" + script + "\nGO\nEXEC sys.sp_cdc_scan");
  }

  Path pipeline(String settings) throws IOException {
    return pipeline(settings, "[{schema: {source_schema: dbo}}]");
  }

  /** Each call gives another file for the same pipeline and lake. */
  Path pipeline(String settings, String objects) throws IOException {
    return Files.writeString(
        Files.createTempFile(folder, "pipeline", ".yaml"),
        """
        name: shop
        connection:
          url: %s
          user: sa
          password: %s
        storage: the lake
        engine: {poll_interval: 50ms}
        ingestion_definition: {objects: %s}
        %s
        """
            .formatted(server.jdbcUrl("shop"), PASSWORD, objects, settings));
  }

  static String csv(Path pipeline, String query) {
    return Result.of("sql", pipeline, query, "--format", "csv").exits(0).out();
  }

  @Override
  public void close() {
    server.close();
  }
}
