package io.tailrace.pipeline.check;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.pipeline.check.Finding.Topic;
import io.tailrace.storage.Storages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** Tests the storage as far as that goes without writing to it. */
final class StorageCheck {
  private StorageCheck() {}

  static Finding of(PipelineSpec pipeline, Storage storage) {
    try {
      String location = storage.location(pipeline.stateFolder());
      Finding finding =
          location.contains("://")
              ? Finding.ok(
                  Topic.STORAGE,
                  "%s can be read. Only an update shows whether it can be written."
                      .formatted(pipeline.storage()))
              : ofFolder(pipeline.storage(), Path.of(location));
      if (finding.level() == Finding.Level.OK) {
        storage.list(pipeline.stateFolder());
        PipelineState.read(pipeline, storage);
      }
      return finding;
    } catch (IOException | UncheckedIOException | TailraceException failure) {
      TailraceException error = TailraceException.of(failure);
      return Finding.problem(Topic.STORAGE, error.problem(), error.nextStep())
          .withCode(error.code().name());
    }
  }

  /** A folder that does not exist, and is only read. */
  static Storage emptyLake() {
    return Storages.open(
        Path.of(System.getProperty("java.io.tmpdir"), "tailrace-" + UUID.randomUUID()).toString(),
        Map.of());
  }

  private static Finding ofFolder(String storage, Path stateFolder) throws IOException {
    Path nearest = stateFolder.toAbsolutePath();
    while (!Files.exists(nearest) && nearest.getParent() != null) {
      nearest = nearest.getParent();
    }
    if (!Files.isDirectory(nearest)) {
      return failed(
          "%s is a file, so the storage cannot be there.".formatted(nearest),
          "Set storage to a folder.");
    }
    if (!Files.isWritable(nearest)) {
      return failed(
          "%s may not write to %s.".formatted(System.getProperty("user.name"), nearest),
          "Give that user write access, or set storage to another folder.");
    }
    long freeMegabytes = Files.getFileStore(nearest).getUsableSpace() / 1_000_000;
    return freeMegabytes == 0
        ? failed(
            "The disk of %s is full.".formatted(nearest),
            "Free some space, or set storage to another disk.")
        : Finding.ok(
            Topic.STORAGE,
            String.format(
                Locale.ROOT, "%s can be written, with %,d MB free.", storage, freeMegabytes));
  }

  private static Finding failed(String message, String fix) {
    return Finding.problem(Topic.STORAGE, message, fix).withCode(ErrorCode.STORAGE_FAILED.name());
  }
}
