package io.tailrace.cli.demo;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Storage;
import io.tailrace.storage.Storages;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * The folder in which a demo leaves its pipeline file, lake and report. One demo uses it at a time.
 */
final class DemoFolder implements AutoCloseable {
  private static final String MARK =
      "# Written by 'tailrace demo', which replaces this file and its lake each time.";
  private static final String PIPELINE = "pipeline.yaml";
  private static final String LAKE = "lake";
  private static final String REPORT = "report.html";

  private final Path folder;
  private final Storage.Lock lock;

  private DemoFolder(Path folder, Storage.Lock lock) {
    this.folder = folder;
    this.lock = lock;
  }

  /** Clears away an earlier demo's lake, whose server is gone. It touches no one else's. */
  static DemoFolder claim(Path folder) throws IOException {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw refused(folder + " is not a folder.");
    }
    Storage storage = Storages.open(folder.toAbsolutePath().normalize().toString(), Map.of());
    Optional<byte[]> pipeline = storage.read(PIPELINE);
    boolean ours =
        pipeline
            .filter(text -> new String(text, StandardCharsets.UTF_8).startsWith(MARK))
            .isPresent();
    if (!ours
        && (pipeline.isPresent()
            || storage.find(LAKE).isPresent()
            || storage.find(REPORT).isPresent())) {
      throw refused(
          folder + " holds a pipeline.yaml, a lake or a report.html that is not the demo's.");
    }
    Storage.Lock lock =
        storage
            .tryLock(".demo.lock")
            .orElseThrow(() -> refused("Another demo is running in " + folder + "."));
    try {
      storage.delete(LAKE);
    } catch (IOException e) {
      lock.close();
      throw e;
    }
    return new DemoFolder(folder, lock);
  }

  private static TailraceException refused(String problem) {
    return new TailraceException(
        ErrorCode.INVALID_USAGE, problem, "Choose another folder with --dir.");
  }

  Path writePipeline(String definition) throws IOException {
    return Files.writeString(folder.resolve(PIPELINE), MARK + "\n" + definition);
  }

  Path report() {
    return folder.resolve(REPORT);
  }

  @Override
  public void close() {
    lock.close();
  }
}
