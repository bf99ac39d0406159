package io.tailrace.core.spi;

import io.tailrace.core.rows.KeyRange;
import java.util.List;
import java.util.Optional;

/** One version of a table. It never changes, and threads may share it. */
public interface TableSnapshot {
  long version();

  /** Tailrace's own record, as JSON text; empty on someone else's table. */
  Optional<String> state();

  TableSchema schema();

  /** The first call may read the log, so it belongs in a task. */
  List<DataFile> files();

  /**
   * A range that holds all the file's keys: its own if it was written in that layout, else what its
   * statistics tell of the leading key columns.
   */
  Optional<KeyRange> keyRange(DataFile file, String keyLayout, List<String> keyColumns);

  /** Reads the log for the latest version, which is this object if nothing is newer. */
  TableSnapshot latest();

  /**
   * What has changed its rows since Tailrace's last commit. It may read the log.
   *
   * @param thorough whether to check the list of files even if the latest commit is Tailrace's own
   */
  default Optional<Modification> modification(boolean thorough) {
    return Optional.empty();
  }

  /** Throws if the table has a feature that a commit could not honour. */
  default void requireWritable() {}
}
