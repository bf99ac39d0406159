package io.tailrace.engine.staging;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.spill.SortedRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folders of staged jobs, one for each table, under the pipeline's state. */
public record StagingStore(Storage storage) {
  private static final Logger LOG = LoggerFactory.getLogger(StagingStore.class);
  private static final String RECORD = "/work.json";

  /**
   * What one staging did.
   *
   * @param spilled by identity, the files that now hold the runs that were in memory
   * @param durable all files of the job, none of which needs another sync
   */
  public record Saved(IdentityHashMap<SortedRun, SortedRun> spilled, Set<String> durable) {}

  public static String folder(PipelineSpec pipeline, Destination table) {
    return root(pipeline) + "/" + table.folder().replace('/', '.');
  }

  /** The location is for the error. */
  public static Job parse(String json, String location) {
    return StoredJob.FORMAT.read(json, "The staged work in " + location, "").load();
  }

  /** All its runs must be in files. */
  public static String toJson(Job job) {
    return StoredJob.FORMAT.write(StoredJob.of(job));
  }

  /** The folders that exist, so that an update need not look into each table's. */
  public Set<String> folders(PipelineSpec pipeline) {
    try {
      return storage.list(root(pipeline)).stream()
          .map(Storage.Entry::path)
          .collect(Collectors.toSet());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The staged job. A damaged record counts as none, since the source can be read again. */
  public Optional<Job> load(String folder) {
    try {
      return storage
          .read(folder + RECORD)
          .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
          .map(json -> parse(json, storage.location(folder)).resumed());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (TailraceException failure) {
      if (failure.code() != ErrorCode.STATE_DAMAGED) {
        throw failure;
      }
      LOG.warn("{} It is discarded.", failure.problem());
      return Optional.empty();
    }
  }

  /** Makes what is done durable: first its files, then the record that names them. */
  public Saved save(Job job, String folder, Set<String> durable) {
    try {
      IdentityHashMap<SortedRun, SortedRun> spilled = new IdentityHashMap<>();
      for (SortedRun run : job.runs()) {
        if (run.path() == null && !spilled.containsKey(run)) {
          spilled.put(run, run.spilled(storage, folder));
        }
      }
      Job stored = job.withRuns(run -> spilled.getOrDefault(run, run));
      Set<String> files = new LinkedHashSet<>();
      stored.runs().forEach(run -> files.add(Objects.requireNonNull(run.path())));
      stored.stagedFiles().forEach(file -> files.add(folder + "/" + file.path()));
      storage.sync(files.stream().filter(file -> !durable.contains(file)).toList());
      storage.replace(folder + RECORD, toJson(stored).getBytes(StandardCharsets.UTF_8));
      return new Saved(spilled, files);
    } catch (NoSuchFileException gone) {
      // Kept, the job would fail here in every update.
      throw SortedRun.damaged(String.valueOf(gone.getFile()));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public void discard(String folder) {
    try {
      // The record goes first, or a crash could leave it naming files that are gone.
      storage.delete(folder + RECORD);
      storage.delete(folder);
    } catch (IOException failure) {
      // Harmless: a staged job is checked against the table and the source before it is used.
      LOG.warn("Could not remove {}", folder, failure);
    }
  }

  /** Removes all that is staged for a table, a repair's rows included, and fails if it cannot. */
  public void deleteAll(PipelineSpec pipeline, Destination table) throws IOException {
    String own = folder(pipeline, table);
    for (Storage.Entry entry : storage.list(root(pipeline))) {
      if (entry.path().equals(own) || entry.path().startsWith(own + "+")) {
        storage.delete(entry.path() + RECORD);
        storage.delete(entry.path());
      }
    }
  }

  private static String root(PipelineSpec pipeline) {
    return pipeline.stateFolder() + "/staging";
  }
}
