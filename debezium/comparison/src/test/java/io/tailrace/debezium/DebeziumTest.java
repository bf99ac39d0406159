package io.tailrace.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.api.Pipeline;
import io.tailrace.api.UpdateResult;
import io.tailrace.simulator.Simulator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debezium and Tailrace read one simulator, and must tell the same story. */
@Tag("full")
class DebeziumTest {
  private static final List<String> TABLES =
      List.of(
          "dbo/account", "sales/order_line", "dbo/locker", "dbo/tally", "dbo/memo", "dbo/sample");

  @TempDir Path folder;
  private final Simulator simulator =
      Simulator.builder().scanInterval(Duration.ofMillis(100)).start();
  private int marks;

  @AfterEach
  void stopServer() {
    simulator.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "function"})
  void eventsEqualTheAppendOnlyTables(String queryMode) throws Exception {
    run("schema.sql");
    replicate();
    List<JsonNode> events = new ArrayList<>();
    try (DebeziumProcess debezium = debezium(queryMode)) {
      events.addAll(
          debezium.through(event -> event.at("/source/snapshot").asText().equals("last")));
      run("workload.sql");
      interleaveTransactions();
      events.addAll(debezium.through(mark()));
    }
    replicate();
    run("switch.sql");
    try (DebeziumProcess resumed = debezium(queryMode)) {
      events.addAll(resumed.through(mark()));
      assertThat(resumed.complaints()).noneMatch(line -> line.matches(".*(ERROR|Exception).*"));
    }
    replicate();

    List<Change> reported = DebeziumEvents.changes(events);
    for (String table : TABLES) {
      List<Change> expected = reported.stream().filter(row -> row.table().equals(table)).toList();
      List<Change> stored = AppendOnlyRows.changes(folder.resolve("lake"), table);
      assertThat(part(stored, true)).containsExactlyInAnyOrderElementsOf(part(expected, true));
      List<Change> streamed = new ArrayList<>(part(stored, false));
      if (queryMode.equals("function")) {
        // The function has no command id, so there Debezium orders by the sequence value.
        streamed.sort(Comparator.comparing(Change::place).thenComparing(Change::operation));
      }
      assertThat(streamed).containsExactlyElementsOf(part(expected, false));
    }
    assertThat(
            reported.stream()
                .collect(Collectors.groupingBy(Change::operation, Collectors.counting())))
        .isEqualTo(Map.of(0, 239L, 1, 22L, 2, 21L, 3, 645L, 4, 645L));
  }

  /** The transaction that begins first commits last. */
  private void interleaveTransactions() throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(simulator.jdbcUrl("shop"), "sa", "tailrace");
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("UPDATE dbo.account SET name = N'first' WHERE id = 20");
      simulator.runScript("USE shop; UPDATE dbo.account SET name = N'second' WHERE id = 21");
      statement.execute("UPDATE dbo.account SET name = N'third' WHERE id = 21");
      connection.commit();
    }
  }

  /** Commits a last row, and returns what knows its event. */
  private Predicate<JsonNode> mark() {
    int gate = --marks;
    simulator.runScript("USE shop; INSERT dbo.tally VALUES (%d, 'mark')".formatted(gate));
    return event -> event.at("/after/gate").asInt() == gate;
  }

  private DebeziumProcess debezium(String queryMode) throws IOException {
    return new DebeziumProcess(folder.resolve("debezium"), simulator.port(), queryMode);
  }

  private void replicate() throws IOException {
    simulator.runScript("USE shop; EXEC sys.sp_cdc_scan");
    Path file =
        Files.writeString(
            folder.resolve("pipeline.yaml"),
            """
            name: shop
            storage: lake
            connection: {url: '%s;user=sa;password=tailrace'}
            smart_closure: {min_runtime: 0s}
            engine: {poll_interval: 50ms}
            ingestion_definition:
              table_configuration: {scd_type: APPEND_ONLY}
              objects:
                - schema: {source_schema: dbo}
                - schema: {source_schema: sales}
            """
                .formatted(simulator.jdbcUrl("shop")));
    UpdateResult result = Pipeline.load(file).newUpdate().run();
    assertThat(result.caughtUp()).as("%s", result).isTrue();
  }

  private void run(String script) throws IOException {
    try (InputStream text = getClass().getResourceAsStream("/" + script)) {
      simulator.runScript(new String(text.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  private static List<Change> part(List<Change> changes, boolean snapshot) {
    return changes.stream().filter(change -> (change.operation() == 0) == snapshot).toList();
  }
}
