package io.tailrace.cli;

import io.tailrace.cli.output.Terminal;
import picocli.CommandLine.Option;

/** The option that the commands which run updates share. */
final class LogFormatOption {
  enum Format {
    TEXT,
    JSON
  }

  @Option(
      names = "--log-format",
      paramLabel = "text|json",
      description = "With json, each line of standard error is one JSON object.")
  Format format = Format.TEXT;

  void applyTo(Terminal terminal) {
    if (format == Format.JSON) {
      terminal.logAsJson();
    }
  }
}
