package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a rule decides. Each stored row is kept, replaced or removed exactly once, and the
 * change data feed and the {@link AddedColumns} follow from that.
 */
final class Output {
  private final ApplyPlan plan;
  private final RowGatherer rows;
  private final @Nullable ChangeFeed feed;
  private final long syncedMicros;
  private final boolean renews;
  private final byte[] position;
  private final byte[] lsnText = new byte[Lsn.TEXT_BYTES];
  private byte @Nullable [] snapshotLsn;

  // Places after the source's columns; negative for a column that the table does not have.
  private final int startLsn;
  private final int deletedFlag;
  private final int syncedAt;

  private long upserted;
  private long deleted;

  Output(
      ApplyPlan plan,
      Recording recording,
      Consumer<ColumnBatch> sink,
      Optional<Consumer<ColumnBatch>> changes) {
    TableLayout layout = plan.layout();
    this.plan = plan;
    this.rows = new RowGatherer(RowKind.STORED.types(layout), layout.columns().size(), sink);
    this.feed = changes.map(to -> new ChangeFeed(layout, to)).orElse(null);
    this.syncedMicros = Values.micros(recording.syncedAt());
    this.position = text(recording.position());
    this.startLsn = layout.ownFields().indexOf(TableLayout.START_LSN);
    this.deletedFlag = layout.ownFields().indexOf(TableLayout.DELETED);
    this.syncedAt = layout.ownFields().indexOf(TableLayout.SYNCED_AT);
    this.renews = recording.renews() && syncedAt >= 0;
  }

  /** One of the mode's own columns, to fill before {@link #put}. */
  Vector extra(int column) {
    return rows.extra(column);
  }

  void addText(int column, String text) {
    extra(column).addBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  /**
   * Fills {@code _start_lsn} and {@code _deleted}, if the table has them, by what changed the row.
   */
  void mark(RowKind kind, Row cause, boolean isDeleted) {
    if (startLsn >= 0) {
      extra(startLsn).addBytes(lsnOf(kind, cause));
    }
    if (deletedFlag >= 0) {
      extra(deletedFlag).addLong(isDeleted ? 1 : 0);
    }
  }

  /** Writes the source columns and the key of a row, in place of a stored one or as a new one. */
  void put(@Nullable Row stored, Row row) {
    if (syncedAt >= 0) {
      extra(syncedAt).addLong(syncedMicros);
    }
    if (feed != null) {
      feed.put(stored, row, rows);
    }
    rows.add(row);
  }

  void keep(Row stored) {
    if (renews || lacks(stored, syncedAt) || lacks(stored, deletedFlag)) {
      complete(stored);
    } else {
      rows.keep(stored);
    }
  }

  void remove(Row stored) {
    if (feed != null) {
      feed.remove(stored);
    }
  }

  void count(long upsertedRows, long deletedRows) {
    upserted += upsertedRows;
    deleted += deletedRows;
  }

  Merge.Counts finish() {
    rows.finish();
    if (feed != null) {
      feed.finish();
    }
    return new Merge.Counts(upserted, deleted);
  }

  /**
   * For a row from before the table had its added columns or lost a column, or from another
   * program.
   */
  private void complete(Row stored) {
    if (plan.layout().scdType() == ScdType.SCD_TYPE_1) {
      mark(RowKind.STORED, stored, stored.isSet(deletedFlag));
    } else {
      for (int column = 0; column < syncedAt; column++) {
        extra(column).add(stored.extra(column), stored.index());
      }
    }
    put(stored, stored);
  }

  private byte[] lsnOf(RowKind kind, Row cause) {
    if (kind == RowKind.CHANGE) {
      Vector lsns = cause.extra(Changes.COMMIT_LSN);
      Lsn.spell(lsns.bytes(), lsns.start(cause.index()), lsnText);
      return lsnText;
    }
    if (kind != RowKind.SNAPSHOT) {
      return position;
    }
    if (snapshotLsn == null) {
      snapshotLsn = text(plan.snapshotStart().lsn());
    }
    return snapshotLsn;
  }

  private static boolean lacks(Row stored, int column) {
    return column >= 0 && stored.extra(column).isNull(stored.index());
  }

  private static byte[] text(Lsn lsn) {
    return lsn.toString().getBytes(StandardCharsets.UTF_8);
  }
}
