package io.tailrace.cli;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.pipeline.file.TextFile;
import io.tailrace.simulator.ScriptException;
import io.tailrace.simulator.Simulator;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "sim",
    description = "Serve a simulated SQL Server with CDC on 127.0.0.1, in memory, until stopped.",
    sortOptions = false,
    footer = "%nExample:%n  tailrace sim --port 1433 --init shop.sql --scan-interval 1s")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SimCommand implements Callable<Integer> {
  private static final int MAX_SCRIPT_BYTES = 1 << 30;

  @ParentCommand Main main;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port; 0 picks a free one. Default: ${DEFAULT-VALUE}.")
  int port = 1433;

  @Option(
      names = "--init",
      paramLabel = "FILE.sql",
      description = "Run this script first, in batches split by GO. May be repeated.")
  List<Path> scripts = new ArrayList<>();

  @Option(
      names = "--password",
      paramLabel = "TEXT",
      description = "The password of sa. Default: tailrace.")
  String password = "tailrace";

  @Option(
      names = "--scan-interval",
      paramLabel = "DURATION",
      description = "How often the capture job scans the log. Default: 5s.")
  Duration scanInterval = Duration.ofSeconds(5);

  @Option(names = "--latency", paramLabel = "DURATION", description = "Delay every response.")
  Duration latency = Duration.ZERO;

  @Option(
      names = "--log-sql",
      paramLabel = "FILE",
      description = "Append a line of JSON for each login and request.")
  Optional<Path> logFile = Optional.empty();

  @Option(
      names = "--server-version",
      paramLabel = "YEAR",
      description = "Hide what this release lacks. Default: ${DEFAULT-VALUE}.")
  int serverVersion = 2022;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of the server's clock, by IANA or Windows name. Default: UTC.")
  ZoneId timeZone = ZoneOffset.UTC;

  @Override
  public Integer call() throws InterruptedException {
    List<String> texts = scripts.stream().map(SimCommand::read).toList();
    try (Simulator simulator = start()) {
      for (int i = 0; i < texts.size(); i++) {
        main.stop.check();
        run(simulator, scripts.get(i), texts.get(i));
      }
      main.terminal.println("listening on 127.0.0.1:" + simulator.port());
      CountDownLatch stopped = new CountDownLatch(1);
      try (Cancellation.Registration unused = main.stop.onCancel(stopped::countDown)) {
        stopped.await();
      }
    }
    return ExitStatus.DONE;
  }

  private Simulator start() {
    try {
      Simulator.Builder builder =
          Simulator.builder()
              .port(port)
              .password(password)
              .scanInterval(scanInterval)
              .latency(latency)
              .serverVersion(serverVersion)
              .timeZone(timeZone);
      logFile.ifPresent(builder::logSql);
      return builder.start();
    } catch (IllegalArgumentException | UncheckedIOException e) {
      throw new TailraceException(
          ErrorCode.INVALID_USAGE, String.valueOf(e.getMessage()), "See 'tailrace sim --help'.", e);
    }
  }

  private static String read(Path script) {
    try {
      return TextFile.read(script, MAX_SCRIPT_BYTES);
    } catch (TextFile.Unreadable e) {
      String where = e.line == 0 ? "" : " on line " + e.line;
      throw new TailraceException(
          ErrorCode.INVALID_USAGE,
          "The script %s %s%s.".formatted(script, e.getMessage(), where),
          e.nextStep);
    }
  }

  private static void run(Simulator simulator, Path script, String text) {
    try {
      simulator.runScript(text);
    } catch (ScriptException e) {
      throw new TailraceException(
          ErrorCode.QUERY_FAILED, script + ", " + e.getMessage(), "Correct the script.", e);
    }
  }
}
