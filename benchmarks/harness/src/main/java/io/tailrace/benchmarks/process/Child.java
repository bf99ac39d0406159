package io.tailrace.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process of the benchmark. Its standard error goes to a file. */
public final class Child implements AutoCloseable {
  private static final double TICKS_PER_SECOND = 100;

  /** The place of {@code cutime} among the fields that follow the name in /proc/self/stat. */
  private static final int CHILDREN_USER_TICKS = 13;

  private final Process process;
  private final Path log;
  private final BufferedReader output;
  private final Writer input;

  public Child(List<String> command, String javaOptions, Path log) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(log.resolve("..").normalize().toFile())
            .redirectError(log.toFile());
    builder.environment().merge("JAVA_OPTS", javaOptions, (given, ours) -> given + " " + ours);
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    this.process = builder.start();
    this.log = log;
    this.output = process.inputReader(UTF_8);
    this.input = process.outputWriter(UTF_8);
  }

  /** The CPU time of all children that have ended. Java offers none for a process that is gone. */
  public static double cpuSecondsOfEnded() throws IOException {
    String stat = Files.readString(Path.of("/proc/self/stat"));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return (Long.parseLong(fields[CHILDREN_USER_TICKS])
            + Long.parseLong(fields[CHILDREN_USER_TICKS + 1]))
        / TICKS_PER_SECOND;
  }

  public double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow(this::failure).toNanos() / 1e9;
  }

  public long threadCount() throws IOException {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
      return threads.count();
    }
  }

  public void send(String line) throws IOException {
    input.write(line + "\n");
    input.flush();
  }

  /** Reads up to the next line with this start, and returns the rest of that line. */
  public String expect(String start) throws IOException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(start)) {
        return line.substring(start.length());
      }
    }
    throw failure();
  }

  /** Closes its input, waits for it to succeed, and returns the rest of its output. */
  public String finish() throws IOException, InterruptedException {
    input.close();
    String rest = output.lines().collect(Collectors.joining("\n"));
    if (process.waitFor() != 0) {
      throw failure();
    }
    return rest;
  }

  public void requireAlive() {
    if (!process.isAlive()) {
      throw failure();
    }
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private IllegalStateException failure() {
    return new IllegalStateException("A program failed. Its messages are in " + log + ".");
  }
}
