package io.tailrace.delta;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableSnapshot;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Ends a table's history at one commit, at once and whatever its retention. Afterwards its folder
 * holds that version's files, commit and checkpoint, and no other table file.
 *
 * <p>The folder is listed before that commit, so no file of a later one is touched. The commit must
 * change the table's metadata: that fails every transaction which was under way, whose files are
 * among the listed.
 */
public final class HistoryPurge {

  private static final Pattern TABLE_FILE =
      Pattern.compile("(?s).*(\\.parquet|/deletion_vector_[^/]*\\.bin)");

  private final Storage storage;
  private final String folder;
  private final List<String> dataFolders = new ArrayList<>();

  /** The log first and its oldest first, so that no version is left that names a missing file. */
  private final List<String> listed = new ArrayList<>();

  private HistoryPurge(Storage storage, String folder) {
    this.storage = storage;
    this.folder = folder;
  }

  /** Lists the files of a table whose next commit is to be its first. */
  public static HistoryPurge before(Storage storage, String folder, TableSnapshot latest)
      throws IOException {
    HistoryPurge purge = new HistoryPurge(storage, folder);
    purge.list(TableProperties.randomPrefixLength(((DeltaSnapshot) latest).schema().properties()));
    return purge;
  }

  /** Returns how many files it has deleted. If it is cut short, a later purge finishes its work. */
  public int keepOnly(TableSnapshot committed, Cancellation cancellation) throws IOException {
    DeltaSnapshot table = (DeltaSnapshot) committed;
    table
        .log()
        .checkpointNow(
            table.head(),
            earlier -> ParsedStatistics.read(storage, earlier, table.schema().leaves()));
    Set<String> needed = new HashSet<>(Set.of(logFolder() + "/_last_checkpoint"));
    for (DataFile file : table.files()) {
      needed.add(folder + "/" + file.path());
      Optional.ofNullable(file.deletionVector())
          .flatMap(table.log()::pathOf)
          .ifPresent(needed::add);
    }
    List<String> outdated = listed.stream().filter(path -> !needed.contains(path)).toList();
    for (String path : outdated) {
      cancellation.check();
      storage.delete(path);
    }
    // Only Tailrace leaves these, and the caller holds its lock. So none is being written.
    for (String place : Stream.concat(Stream.of(logFolder()), dataFolders.stream()).toList()) {
      storage.removeLeftovers(place, Instant.ofEpochMilli(Long.MAX_VALUE));
    }
    return outdated.size();
  }

  private void list(int prefixLength) throws IOException {
    storage.list(logFolder()).forEach(entry -> listed.add(entry.path()));
    List<Storage.Entry> entries = storage.list(folder);
    add(folder, entries);
    for (Storage.Entry entry : entries) {
      String name = entry.path().substring(folder.length() + 1);
      // With column mapping, Spark writes into folders with short random names.
      if (entry.folder()
          && (name.equals(DataFileWriter.CHANGE_FOLDER)
              || name.matches("[A-Za-z0-9]{" + prefixLength + "}"))) {
        listUnlessTable(entry.path());
      }
    }
  }

  private void listUnlessTable(String place) throws IOException {
    List<Storage.Entry> entries = storage.list(place);
    if (entries.stream().noneMatch(entry -> entry.path().endsWith("/_delta_log"))) {
      add(place, entries);
      for (Storage.Entry entry : entries) {
        if (entry.folder()) {
          listUnlessTable(entry.path());
        }
      }
    }
  }

  private void add(String place, List<Storage.Entry> entries) {
    dataFolders.add(place);
    entries.stream()
        .filter(entry -> !entry.folder())
        .map(Storage.Entry::path)
        .filter(TABLE_FILE.asMatchPredicate())
        .forEach(listed::add);
  }

  private String logFolder() {
    return folder + "/_delta_log";
  }
}
