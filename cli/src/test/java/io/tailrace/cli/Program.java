package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The program as a process of its own. */
final class Program implements AutoCloseable {
  private final Process process;
  private final Path out;
  private final Path err;

  Program(Path scratch, Object... arguments) throws IOException {
    this(scratch, builder(arguments));
  }

  Program(Path scratch, ProcessBuilder command) throws IOException {
    out = Files.createTempFile(scratch, "out", ".txt");
    err = Files.createTempFile(scratch, "err", ".txt");
    process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** Another program, on the tests' class path. */
  static ProcessBuilder java(Path source, Object... arguments) {
    ProcessBuilder builder = builder(arguments);
    List<String> command = new ArrayList<>(builder.command());
    command.set(command.indexOf(Main.class.getName()), source.toString());
    return builder.command(command);
  }

  static ProcessBuilder builder(Object... arguments) {
    return withJava("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", arguments);
  }

  /** With the compiler and the collector that the launcher uses. */
  static ProcessBuilder withHeap(String size, Object... arguments) {
    return withJava("-Xmx" + size, "-XX:+UseSerialGC", arguments);
  }

  private static ProcessBuilder withJava(String option, String collector, Object[] arguments) {
    Stream<String> java =
        Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            option,
            collector,
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    return new ProcessBuilder(
        Stream.concat(java, Stream.of(arguments).map(Object::toString)).toList());
  }

  /** Waits for a match in either stream. The test's own timeout bounds it. */
  Matcher await(String pattern) throws IOException, InterruptedException {
    while (true) {
      boolean alive = process.isAlive();
      String printed = text(out) + text(err);
      Matcher found = Pattern.compile(pattern).matcher(printed);
      if (found.find()) {
        return found;
      }
      assertThat(alive).as("It ended without '%s':%n%s", pattern, printed).isTrue();
      Thread.sleep(50);
    }
  }

  Result terminate() throws IOException, InterruptedException {
    process.destroy();
    return result();
  }

  void signal(String name) throws IOException, InterruptedException {
    String command = "kill -%s %d".formatted(name, process.pid());
    assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
  }

  Result kill() throws IOException, InterruptedException {
    process.destroyForcibly();
    return result();
  }

  Result result() throws IOException, InterruptedException {
    return new Result(process.waitFor(), text(out), text(err));
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
