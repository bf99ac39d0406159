package io.tailrace.proof;

import io.tailrace.cli.Main;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code tailrace run} as a process of its own. */
final class RealProcess implements AutoCloseable {
  private final Process process;
  private final Path output;

  RealProcess(Path pipeline) throws IOException {
    output = Files.createTempFile(pipeline.getParent(), "output", ".txt");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                // A killed process leaves its unpacked native libraries behind.
                "-Djava.io.tmpdir=" + pipeline.getParent(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "run",
                pipeline.toString(),
                "--max-runtime=30m",
                "--verbose",
                "--require-caught-up")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  int exitStatus() throws InterruptedException {
    return process.waitFor();
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
  }

  /** Sends SIGKILL, and waits for its effect. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
