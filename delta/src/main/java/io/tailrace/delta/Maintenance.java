package io.tailrace.delta;

import io.tailrace.core.spi.Storage;
import io.tailrace.delta.log.Features;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Deletes what a table's retention settings no longer keep. Every version from {@code keptVersion}
 * on stays readable. A count is of the files deleted, and the work may be stopped at any point.
 */
public final class Maintenance {
  /** A file may be written this long before the commit that names it. */
  private static final Duration UNCOMMITTED_GRACE = Duration.ofDays(1);

  private static final Pattern DATA_FILE =
      Pattern.compile(".*/([^/_.][^/]*\\.parquet|deletion_vector_[^/]*\\.bin)");
  private static final Pattern LOG_FILE = Pattern.compile(".*/(\\d{20})\\.([^/]+)");

  private Maintenance() {}

  /** Deletes expired and orphaned data files and vectors, directly in the table's folder. */
  public static int vacuum(Storage storage, String folder, long keptVersion, BooleanSupplier stop) {
    try {
      // Listed before the log is read, so that every file committed meanwhile counts as needed.
      List<Storage.Entry> entries = storage.list(folder);
      Optional<DeltaSnapshot> table = writable(storage, folder);
      if (table.isEmpty()) {
        return 0;
      }
      Duration retention = Features.fileRetention(table.get().head().definition().properties());
      Instant retainedFrom = Instant.now().minus(retention);
      Instant before = retainedFrom.minus(UNCOMMITTED_GRACE);
      List<String> old =
          entries.stream()
              .filter(entry -> !entry.folder() && entry.modified().isBefore(before))
              .map(Storage.Entry::path)
              .filter(DATA_FILE.asMatchPredicate())
              .toList();
      if (old.isEmpty() || stop.getAsBoolean()) {
        return 0;
      }
      Set<String> needed =
          table.get().log().neededPaths(table.get().head(), retainedFrom, keptVersion);
      return delete(storage, old.stream().filter(path -> !needed.contains(path)).toList(), stop);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes the temporary files that killed processes left directly in a folder. */
  public static void removeLeftovers(Storage storage, String folder) {
    try {
      storage.removeLeftovers(folder, Instant.now().minus(UNCOMMITTED_GRACE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes the log up to the newest checkpoint that has expired. */
  public static int cleanLog(
      Storage storage, String folder, long keptVersion, BooleanSupplier stop) {
    Optional<Duration> retention =
        writable(storage, folder)
            .map(table -> table.head().definition().properties())
            // A vacuum learns from the log which removed files to keep.
            .flatMap(
                properties ->
                    Features.logRetention(properties)
                        .map(
                            kept ->
                                Collections.max(
                                    List.of(kept, Features.fileRetention(properties)))));
    if (retention.isEmpty()) {
      return 0;
    }
    Instant before = Instant.now().minus(retention.get());
    try {
      Map<String, Long> versions = new TreeMap<>();
      long firstKept = 0;
      for (Storage.Entry entry : storage.list(folder + "/_delta_log")) {
        Matcher name = LOG_FILE.matcher(entry.path());
        if (name.matches()) {
          long version = Long.parseLong(name.group(1));
          versions.put(entry.path(), version);
          if (name.group(2).equals("checkpoint.parquet")
              && entry.sizeBytes() > 0
              && version <= keptVersion
              && entry.modified().isBefore(before)) {
            firstKept = version;
          }
        }
      }
      long kept = firstKept;
      versions.values().removeIf(version -> version >= kept);
      // Oldest first: a writer takes a commit that still stands as proof that the next would too.
      return delete(storage, versions.keySet(), stop);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An unknown feature may keep files in ways that are not seen here. */
  private static Optional<DeltaSnapshot> writable(Storage storage, String folder) {
    Optional<DeltaSnapshot> table = DeltaSnapshot.open(storage, folder);
    table.ifPresent(found -> found.head().definition().requireWritable(storage.location(folder)));
    return table.filter(found -> found.state().isPresent());
  }

  private static int delete(Storage storage, Collection<String> paths, BooleanSupplier stop)
      throws IOException {
    int count = 0;
    for (String path : paths) {
      if (stop.getAsBoolean()) {
        break;
      }
      storage.delete(path);
      count++;
    }
    return count;
  }
}
