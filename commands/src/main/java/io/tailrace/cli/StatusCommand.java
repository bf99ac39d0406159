package io.tailrace.cli;

import io.tailrace.cli.output.StatusResults;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.pipeline.status.PipelineStatus;
import io.tailrace.pipeline.status.Statuses;
import io.tailrace.pipeline.update.Environment;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "status",
    description = "Show where each table stands, and why the last updates stopped.",
    sortOptions = false,
    footer = "%nExample:%n  tailrace status pipeline.yaml")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {
  @ParentCommand Main main;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  Path file;

  @Option(
      names = "--offline",
      description = "Read only the lake, and do not ask the source for the lag.")
  boolean offline;

  @Option(names = "--json", description = "Print the result as one JSON object.")
  boolean json;

  @Override
  public Integer call() {
    PipelineSpec pipeline = PipelineFile.load(file);
    PipelineStatus status = read(main, pipeline, Environment.of(pipeline), offline);
    main.terminal.println(json ? StatusResults.json(status) : StatusResults.text(status));
    return ExitStatus.DONE;
  }

  static PipelineStatus read(
      Main main, PipelineSpec pipeline, Environment environment, boolean offline) {
    PipelineStatus status =
        offline
            ? Statuses.ofLake(pipeline, environment.storage())
            : Statuses.withSource(pipeline, environment, main.stop);
    status
        .sourceError()
        .ifPresent(error -> main.terminal.warning("Only the lake is shown. " + error.getMessage()));
    return status;
  }
}
