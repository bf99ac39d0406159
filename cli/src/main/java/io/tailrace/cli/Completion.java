package io.tailrace.cli;

import io.tailrace.cli.output.Terminal;
import io.tailrace.core.error.Cancellation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Writes the completion script for Bash and Zsh. The build runs it for the release archive. */
public final class Completion {
  private Completion() {}

  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    CommandLine commands = new Main(Terminal.ofProcess(), new Cancellation()).commandLine();
    Files.createDirectories(file.resolveSibling(""));
    Files.writeString(file, AutoComplete.bash("tailrace", commands));
  }
}
