package io.tailrace.proof;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.proof.oracle.Violation;
import io.tailrace.storage.LocalStorage;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A storage folder on the real disk, as seen from outside the product. */
record RealLake(Path root) {
  Optional<byte[]> read(String path) {
    try {
      Path file = root.resolve(path);
      return Files.exists(file) ? Optional.of(Files.readAllBytes(file)) : Optional.empty();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The paths of all files. They may come and go meanwhile, which {@code Files.walk} refuses. */
  List<String> files() {
    List<String> paths = new ArrayList<>();
    collect(root.toFile(), "", paths);
    return paths;
  }

  /** Runs an update in this process, with the files and the pipeline's state that much older. */
  void updateAfter(Duration pause, PipelineSpec pipeline) throws IOException {
    for (String path : files()) {
      Files.setLastModifiedTime(
          root.resolve(path), java.nio.file.attribute.FileTime.from(Instant.now().minus(pause)));
    }
    Storage storage = new LocalStorage(root);
    PipelineState state = PipelineState.read(pipeline, storage);
    new PipelineState(
            state.cuts(),
            state.tables().stream()
                .map(
                    e ->
                        new PipelineState.Entry(
                            e.destination(),
                            e.source(),
                            e.sourceObjectId(),
                            e.method(),
                            e.loadId(),
                            e.idle(),
                            e.settling(),
                            e.refreshRequested(),
                            e.expiredAt().minus(pause)))
                .toList())
        .write(pipeline, storage);
    UpdateReport report =
        new UpdateRunner(pipeline)
            .run(
                UpdateRequest.of(UpdateRequest.Cause.API_CALL),
                UpdateListener.NONE,
                new Cancellation());
    Violation.require(report.caughtUp(), "The update after the pause failed: " + report);
  }

  private static void collect(File folder, String prefix, List<String> paths) {
    for (File child : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
      if (child.isDirectory()) {
        collect(child, prefix + child.getName() + "/", paths);
      } else {
        paths.add(prefix + child.getName());
      }
    }
  }
}
