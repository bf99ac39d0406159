package io.tailrace.pipeline.work;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.state.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** The folder of one table's staged work, under the pipeline's state, where no vacuum looks. */
public final class Staging {
  private static final String MANIFEST = "/work.json";

  private final Storage storage;
  private final String folder;
  private final Set<String> durable = new HashSet<>();

  public Staging(Storage storage, PipelineSpec pipeline, Destination table) {
    this.storage = storage;
    this.folder = root(pipeline) + "/" + table.folder().replace('/', '.');
  }

  /** The folders that exist, so that an update need not look into each table's. */
  public static Set<String> folders(Storage storage, PipelineSpec pipeline) {
    try {
      return storage.list(root(pipeline)).stream()
          .map(Storage.Entry::path)
          .collect(Collectors.toSet());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public String folder() {
    return folder;
  }

  /** The staged work. A damaged record counts as none, since the source can be read again. */
  public Optional<Work> load() throws IOException {
    return load(storage, folder);
  }

  public static Optional<Work> load(Storage storage, String folder) throws IOException {
    try {
      return storage
          .read(folder + MANIFEST)
          .map(
              bytes ->
                  Json.read(
                      new String(bytes, StandardCharsets.UTF_8),
                      Work.class,
                      "The staged work in " + storage.location(folder),
                      ""))
          .map(Work::resumed);
    } catch (TailraceException failure) {
      if (failure.code() != ErrorCode.STATE_DAMAGED) {
        throw failure;
      }
      LoggerFactory.getLogger(Staging.class).warn("{} It is discarded.", failure.problem());
      return Optional.empty();
    }
  }

  /** Makes what is done durable: first its files, then the record that names them. */
  public void save(Work work) throws IOException {
    List<String> files = new ArrayList<>();
    for (List<Run> runs : work.runLists()) {
      for (int i = 0; i < runs.size(); i++) {
        runs.set(i, runs.get(i).spilled(storage, folder));
        files.add(Objects.requireNonNull(runs.get(i).path()));
      }
    }
    work.stagedFiles().forEach(file -> files.add(folder + "/" + file.path()));
    files.removeIf(durable::contains);
    storage.sync(files);
    durable.addAll(files);
    storage.replace(folder + MANIFEST, Json.writeStored(work).getBytes(StandardCharsets.UTF_8));
  }

  public void discard() {
    durable.clear();
    discard(storage, folder);
  }

  public static void discard(Storage storage, String folder) {
    try {
      // The record goes first, or a crash could leave it naming files that are gone.
      storage.delete(folder + MANIFEST);
      storage.delete(folder);
    } catch (IOException failure) {
      // Harmless: staged work is checked against the table and the source before it is used.
      LoggerFactory.getLogger(Staging.class).warn("Could not remove {}", folder, failure);
    }
  }

  private static String root(PipelineSpec pipeline) {
    return pipeline.stateFolder() + "/staging";
  }
}
