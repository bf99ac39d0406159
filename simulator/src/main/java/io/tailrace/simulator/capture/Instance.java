package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.security.Rights;
import io.tailrace.simulator.storage.Table;
import java.time.LocalDateTime;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A capture instance: one row of cdc.change_tables.
 *
 * @param objectId that of the change table
 * @param startLsn null until the enable has committed
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
record Instance(
    int objectId,
    int sourceId,
    String name,
    byte @Nullable [] startLsn,
    boolean netChanges,
    @Nullable String role,
    @Nullable String indexName,
    @Nullable String filegroup,
    @Nullable LocalDateTime createdAt) {

  /** The place of start_lsn in the row. */
  static final int START_LSN = 4;

  /** One row of cdc.captured_columns. The id is that in the source table. */
  record Captured(String name, int columnId, String typeName, int ordinal, boolean computed) {
    /** Its place in a row of the change table. */
    int position() {
      return ChangeRows.FIRST_CAPTURED + ordinal - 1;
    }
  }

  static Instance of(@Nullable Object[] row) {
    return new Instance(
        (int) row[0],
        (int) row[2],
        (String) row[3],
        (byte[]) row[START_LSN],
        Objects.equals(row[6], true),
        (String) row[8],
        (String) row[9],
        (String) row[10],
        (LocalDateTime) row[11]);
  }

  boolean covers(byte[] lsn) {
    return startLsn != null && Lsns.compare(lsn, startLsn) >= 0;
  }

  /** A reader needs SELECT on each captured column that is left, and the gating role. */
  boolean isReadableBy(Caller caller, Metadata metadata) {
    Rights rights = caller.rights();
    if (rights.isOwner()) {
      return true;
    }
    Table source = caller.database().table(sourceId);
    return source != null
        && (role == null || rights.isMember(role))
        && metadata.columns(this).stream()
            .filter(column -> source.definition().position(column.columnId()) >= 0)
            .allMatch(column -> rights.onColumn("SELECT", source, column.columnId()));
  }
}
