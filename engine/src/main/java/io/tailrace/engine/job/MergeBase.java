package io.tailrace.engine.job;

import io.tailrace.core.spi.TableSchema;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.engine.state.LoadedTable;
import java.util.Optional;

/**
 * What a job's rows are merged into.
 *
 * @param loaded the version that its commit must follow; empty if it creates the table
 * @param schema the one that its commit will record
 */
public record MergeBase(JobTable table, Optional<LoadedTable> loaded, TableSchema schema) {
  public Optional<TableSnapshot> snapshot() {
    return loaded.map(LoadedTable::snapshot);
  }

  long version() {
    return snapshot().map(TableSnapshot::version).orElse(-1L);
  }
}
