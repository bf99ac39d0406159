package io.tailrace.cli;

import io.tailrace.cli.demo.Demo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "demo",
    description = "Replicate a small shop from the built-in simulator, and show what arrived.",
    sortOptions = false,
    footer = "%nExample:%n  tailrace demo --keep-running")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DemoCommand implements Callable<Integer> {
  @ParentCommand Main main;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description =
          "Where to leave pipeline.yaml, lake and report.html. Default: ${DEFAULT-VALUE}.")
  Path folder = Path.of("tailrace-demo");

  @Option(
      names = "--keep-running",
      description = "Keep the server up and changing, to try the other commands on it.")
  boolean keepRunning;

  @Override
  public Integer call() throws IOException {
    new Demo(main.terminal, main.verbose, main.stop).run(folder, keepRunning);
    return ExitStatus.DONE;
  }
}
