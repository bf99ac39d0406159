package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.api.UpdateResult;
import io.tailrace.simulator.Simulator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the examples on the demo's shop, as their README says. */
class ExamplesTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("tailrace.root"), "examples");

  @TempDir Path folder;
  private Simulator server;
  private Map<String, String> environment;

  @BeforeEach
  void openTheShop() throws IOException {
    server = Simulator.builder().scanInterval(Duration.ofMillis(100)).start();
    try (InputStream script = Main.class.getResourceAsStream("demo/shop.sql")) {
      server.runScript(new String(script.readAllBytes(), StandardCharsets.UTF_8));
    }
    server.runScript("USE shop\nGO\nEXEC sys.sp_cdc_scan");
    environment =
        Map.of(
            "SHOP_URL",
            server.jdbcUrl("shop"),
            "SHOP_USER",
            "sa",
            "SHOP_PASSWORD",
            "tailrace",
            "SHOP_LAKE",
            folder.toString(),
            // No alert is due, and the port is this test's own.
            "SHOP_WEBHOOK",
            "http://127.0.0.1:" + server.port());
  }

  @AfterEach
  void closeTheShop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "whole-schema.yaml, dbo.customers",
    "table-modes.yaml, dbo.customers_history",
    "continuous.yaml, dbo.orders"
  })
  void eachPipelineLoadsItsTables(String example, String table) throws IOException {
    UpdateResult result =
        io.tailrace.api.Pipeline.load(quick(example), environment).newUpdate().run();

    assertThat(result.error()).isEmpty();
    assertThat(result.caughtUp()).isTrue();
    assertThat(result.tables())
        .allMatch(each -> each.rows() > 0)
        .extracting(UpdateResult.Table::destination)
        .contains(table);
  }

  @Test
  void theJavaProgramRunsAnUpdate() throws Exception {
    ProcessBuilder java =
        Program.java(EXAMPLES.resolve("RunUpdate.java"), quick("table-modes.yaml"));
    java.environment().putAll(environment);

    try (Program program = new Program(folder, java)) {
      assertThat(program.result().exits(0).out()).contains("dbo.orders_changes", "lag-converged");
    }
  }

  /** The example without its minimum runtime, which would only make the test wait. */
  private Path quick(String example) throws IOException {
    String text = Files.readString(EXAMPLES.resolve(example));
    String closure = "smart_closure:\n";
    return Files.writeString(
        folder.resolve(example),
        (text.contains(closure) ? text : text + closure)
            .replace(closure, closure + "  min_runtime: 0s\n"));
  }
}
