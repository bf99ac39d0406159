package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.cli.output.Terminal;
import io.tailrace.core.error.Cancellation;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code serve --listen}, and logs as JSON. The tests' timeout bounds each wait. */
class MonitoringTest {
  @TempDir Path folder;
  private TestShop shop;

  @BeforeEach
  void openTheShop() {
    shop = new TestShop(folder);
  }

  @AfterEach
  void closeTheShop() {
    shop.close();
  }

  @Test
  void metricsAndThePageFollowAContinuousUpdate() throws Exception {
    try (Serving serving = new Serving(shop.pipeline("continuous: true"))) {
      serving.await("/metrics", "kind=\"snapshot\",pipeline=\"shop\",table=\"dbo.orders\"} 3.0");
      shop.change("INSERT dbo.orders VALUES (4, N'four'), (5, N'five')");
      serving.await(
          "/metrics",
          "tailrace_rows_total{kind=\"change\",pipeline=\"shop\",table=\"dbo.orders\"} 2.0");
      serving.await(
          "/metrics",
          "tailrace_table_state{pipeline=\"shop\",state=\"current\",table=\"dbo.orders\"} 1.0");

      String metrics =
          serving.await("/metrics", "tailrace_apply_lag_seconds{pipeline=\"shop\"} 0.0");
      assertThat(metrics)
          .contains(
              "tailrace_update_running{pipeline=\"shop\"} 1.0",
              "tailrace_healthy{pipeline=\"shop\"} 1.0")
          .doesNotContain("NaN");
      assertThat(serving.get("/health")).startsWith("HTTP/1.1 200").contains("\"problems\":[]");
      assertThat(ReportCommandTest.data(serving.get("/")).at("/status/tables").has("dbo.orders"))
          .isTrue();

      assertThat(serving.ask("POST /health", "localhost")).startsWith("HTTP/1.1 405");
      assertThat(serving.ask("HEAD /metrics", "localhost:80"))
          .startsWith("HTTP/1.1 200")
          .endsWith("\r\n\r\n");
      assertThat(serving.ask("GET /", "shop.example")).startsWith("HTTP/1.1 403");
      assertThat(serving.get("/pipeline.yaml")).startsWith("HTTP/1.1 404");
    }
  }

  @Test
  void healthFollowsAFailedTableAndItsCure() throws Exception {
    Path pipeline =
        shop.pipeline(
            TestShop.QUICK + "\nschedule: {every: 1s}",
            "[{table: {source_table: dbo.orders}}, {table: {source_table: dbo.late}}]");
    try (Serving serving = new Serving(pipeline)) {
      assertThat(serving.await("/health", "{\"code\":\"TABLE_NOT_FOUND\",\"table\":\"dbo.late\"}"))
          .startsWith("HTTP/1.1 503");
      serving.awaitMatch("/metrics", "reason=\"failed\"} [1-9]");

      shop.addTable("late", "id int PRIMARY KEY");

      serving.await("/health", "HTTP/1.1 200");
    }
  }

  @Test
  void healthFollowsAStalledCaptureWithinOneUpdate() throws Exception {
    try (Serving serving =
        new Serving(
            shop.pipeline(
                "continuous: true\nsmart_closure: {capture_stall_after: 1s, lag_threshold: 1s}"))) {
      assertThat(serving.await("/health", "CAPTURE_STALLED")).startsWith("HTTP/1.1 503");

      while (!serving.get("/health").startsWith("HTTP/1.1 200")) {
        shop.change("UPDATE dbo.orders SET id = -id WHERE id IN (1, -1)");
        Thread.sleep(100);
      }
      assertThat(serving.get("/metrics"))
          .contains("tailrace_warnings_total{code=\"CAPTURE_STALLED\"");
    }
  }

  @Test
  void beforeItsFirstUpdateItAnswersFromTheLake() throws Exception {
    String until =
        Result.of("run", shop.pipeline(TestShop.QUICK), "--json")
            .exits(0)
            .json()
            .get("finalized_until")
            .asText();

    try (Serving serving = new Serving(shop.pipeline("schedule: {pause_status: PAUSED}"))) {
      assertThat(serving.await("/health", until)).startsWith("HTTP/1.1 200");
    }
  }

  @Test
  void aRefusedLoginIsUnhealthy() throws Exception {
    Path pipeline = shop.pipeline("");
    Files.writeString(pipeline, Files.readString(pipeline).replace(TestShop.PASSWORD, "wrong"));

    try (Serving serving = new Serving(pipeline)) {
      assertThat(serving.await("/health", "LOGIN_REFUSED")).startsWith("HTTP/1.1 503");
    }
  }

  @Test
  void theManualListsEveryMetric() throws Exception {
    Pattern name = Pattern.compile("(?m)^(?:# TYPE |\\| `)(tailrace_\\w+)");
    String manual =
        Files.readString(Path.of(System.getProperty("tailrace.root"), "docs/monitoring.md"));
    shop.addTable("computed", "id int PRIMARY KEY, twice AS id * 2");

    try (Serving serving = new Serving(shop.pipeline(TestShop.QUICK))) {
      String metrics = serving.await("/metrics", "reason=\"lag-converged\"} 1.0");

      assertThat(name.matcher(manual).results().map(found -> found.group(1)))
          .as("In docs/monitoring.md, give each metric a row")
          .containsExactlyInAnyOrderElementsOf(
              name.matcher(metrics)
                  .results()
                  .map(found -> found.group(1))
                  .filter(found -> !found.endsWith("_max"))
                  .toList());
    }
  }

  @Test
  void aWrongOrTakenAddressIsRefusedBeforeAnyUpdate() throws IOException {
    Path pipeline = shop.pipeline("");
    for (String address :
        List.of("", ":9464", "127.0.0.1", "65536", "::1:9464", "http://127.0.0.1:9464")) {
      assertThat(Result.of("serve", pipeline, "--listen=" + address).exits(2).err())
          .contains("[HOST:]PORT");
    }
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(Result.of("serve", pipeline, "--listen", taken.getLocalPort()).exits(2).err())
          .contains("Cannot listen on 127.0.0.1:", "a free port");
    }
    assertThat(folder.resolve("the lake")).doesNotExist();
  }

  @Test
  void eachLineOfAJsonLogIsAnObject() throws IOException {
    Path pipeline =
        shop.pipeline(
            TestShop.QUICK,
            "[{table: {source_table: dbo.orders}}, {table: {source_table: \"dbo.a\\n\\u009bb\"}}]");

    Result result = Result.inATerminal("run", pipeline, "--log-format", "json", "--json").exits(1);

    List<JsonNode> lines = lines(result.err());
    assertThat(result.err()).doesNotContain("\u009b", "\033");
    assertThat(lines)
        .filteredOn(line -> line.at("/details/operation_progress/rows").asLong() == 3)
        .hasSize(1);
    assertThat(lines)
        .filteredOn(line -> line.has("error"))
        .extracting(line -> line.get("event_type").asText())
        .containsExactly("flow_progress", "update_progress");
    assertThat(lines)
        .anyMatch(line -> line.at("/origin/flow_name").asText().equals("dbo.a\n\u009bb"));
    assertThat(result.json().get("state").asText()).isEqualTo("FAILED");

    assertThat(
            lines(
                Result.of("run", folder.resolve("missing.yaml"), "--log-format=json", "-v")
                    .exits(2)
                    .err()))
        .singleElement()
        .matches(
            line ->
                line.at("/error/code").asText().equals("INVALID_PIPELINE")
                    && line.has("stack_trace"));
  }

  @Test
  void aPlainRunLoadsNoneOfThis() throws Exception {
    ProcessBuilder run = Program.builder("run", shop.pipeline(TestShop.QUICK));
    run.environment().put("JDK_JAVA_OPTIONS", "-Xlog:class+load");

    try (Program program = new Program(folder, run)) {
      assertThat(
              program
                  .result()
                  .exits(0)
                  .out()
                  .lines()
                  .filter(
                      line ->
                          line.matches(
                              ".*] (io.micrometer|io.prometheus|com.sun.net.httpserver|jdk.internal.net.http|io.tailrace.cli.(report|monitor|Main )).*")))
          .singleElement()
          .asString()
          .contains("io.tailrace.cli.Main ");
    }
  }

  private static List<JsonNode> lines(String log) throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    for (String line : log.lines().toList()) {
      lines.add(new ObjectMapper().readTree(line));
    }
    assertThat(lines)
        .isNotEmpty()
        .allMatch(line -> line.has("timestamp") && line.has("level") && line.has("message"));
    return lines;
  }

  /** The command on a thread of this JVM, on a free port. */
  private static final class Serving implements AutoCloseable {
    private final Cancellation stop = new Cancellation();
    private final StringWriter log = new StringWriter();
    private final CompletableFuture<Integer> status;
    private final int port;

    Serving(Path pipeline) throws InterruptedException {
      Main main = new Main(new Terminal(new StringWriter(), log, false), stop);
      status =
          CompletableFuture.supplyAsync(
              () ->
                  main.execute(
                      "serve", pipeline.toString(), "--listen", "0", "--log-format", "json"),
              task -> new Thread(task).start());
      Matcher listening = Pattern.compile("Listening on http://127\\.0\\.0\\.1:(\\d+)").matcher("");
      while (!listening.reset(log.toString()).find()) {
        assertThat(status).as("%s", log).isNotDone();
        Thread.sleep(20);
      }
      port = Integer.parseInt(listening.group(1));
    }

    String await(String path, String part) throws IOException, InterruptedException {
      return awaitMatch(path, Pattern.quote(part));
    }

    String awaitMatch(String path, String pattern) throws IOException, InterruptedException {
      String answer = get(path);
      while (!Pattern.compile(pattern).matcher(answer).find()) {
        Thread.sleep(50);
        answer = get(path);
      }
      return answer;
    }

    String get(String path) throws IOException {
      return ask("GET " + path, "127.0.0.1:" + port);
    }

    /** On a bare socket, since Java's clients do not let a caller set the Host header. */
    String ask(String request, String host) throws IOException {
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
        socket
            .getOutputStream()
            .write(
                "%s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n"
                    .formatted(request, host)
                    .getBytes(StandardCharsets.UTF_8));
        return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      }
    }

    @Override
    public void close() throws IOException {
      stop.cancel();
      assertThat(status.join()).isZero();
      lines(log.toString());
    }
  }
}
