package io.tailrace.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Debezium in a JVM of its own. Started again in the same folder, it resumes. */
final class DebeziumProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path log;
  private final Process process;
  private final BufferedReader events;

  DebeziumProcess(Path folder, int port, String queryMode) throws IOException {
    Properties properties = new Properties();
    try (InputStream fixed = getClass().getResourceAsStream("/debezium.properties")) {
      properties.load(fixed);
    }
    properties.setProperty("database.port", String.valueOf(port));
    properties.setProperty("data.query.mode", queryMode);
    properties.setProperty("offset.storage.file.filename", folder.resolve("offsets").toString());
    properties.setProperty(
        "schema.history.internal.file.filename", folder.resolve("history").toString());
    Path file = Files.createDirectories(folder).resolve("debezium.properties");
    try (Writer writer = Files.newBufferedWriter(file)) {
      properties.store(writer, null);
    }
    Path built = Path.of(System.getProperty("tailrace.root"), "debezium", "engine", "target");
    log = folder.resolve("debezium.log");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=UTC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                built.resolve("classes")
                    + File.pathSeparator
                    + Files.readString(built.resolve("classpath.txt")),
                "io.tailrace.debezium.PrintEvents",
                file.toString())
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    events = process.inputReader(StandardCharsets.UTF_8);
    // An interrupt cannot end a read from a pipe, so a stuck Debezium must be ended from here.
    CompletableFuture.delayedExecutor(3, TimeUnit.MINUTES).execute(process::destroyForcibly);
  }

  /** The next events about rows, up to the first that meets the condition. */
  List<JsonNode> through(Predicate<JsonNode> last) throws IOException {
    List<JsonNode> taken = new ArrayList<>();
    while (taken.isEmpty() || !last.test(taken.get(taken.size() - 1))) {
      String line = events.readLine();
      if (line == null) {
        throw new AssertionError(
            "Debezium ended after " + taken.size() + " events:\n" + Files.readString(log));
      }
      JsonNode event = JSON.readTree(line);
      if (event.has("op")) {
        taken.add(event);
      }
    }
    return taken;
  }

  /** What it has logged as warnings and errors. */
  List<String> complaints() throws IOException {
    return Files.readAllLines(log);
  }

  /** Lets it save its position and stop. */
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    assertThat(process.onExit().join().exitValue()).as("%s", complaints()).isZero();
  }
}
