package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the rows of the change data feed: the table's columns, and the type of change. */
final class ChangeFeed {
  private static final byte[] INSERT = "insert".getBytes(StandardCharsets.UTF_8);
  private static final byte[] DELETE = "delete".getBytes(StandardCharsets.UTF_8);
  private static final byte[] PREIMAGE = "update_preimage".getBytes(StandardCharsets.UTF_8);
  private static final byte[] POSTIMAGE = "update_postimage".getBytes(StandardCharsets.UTF_8);

  private final int extras;

  // Apart, since neighbours in each mostly come from one batch and are then copied together.
  private final RowGatherer oldRows;
  private final RowGatherer newRows;

  ChangeFeed(TableLayout layout, Consumer<ColumnBatch> sink) {
    int width = layout.columns().size();
    List<DataType> types = new ArrayList<>(RowKind.STORED.types(layout));
    types.add(types.size() - 1, DataType.STRING);
    this.extras = layout.fields().size() - width;
    this.oldRows = new RowGatherer(types, width, sink);
    this.newRows = new RowGatherer(types, width, sink);
  }

  /** The row's further columns are those that were last filled in {@code table}. */
  void put(@Nullable Row stored, Row row, RowGatherer table) {
    if (stored != null) {
      addOld(stored, PREIMAGE);
    }
    for (int column = 0; column < extras; column++) {
      Vector filled = table.extra(column);
      newRows.extra(column).add(filled, filled.size() - 1);
    }
    newRows.extra(extras).addBytes(stored == null ? INSERT : POSTIMAGE);
    newRows.add(row);
  }

  void remove(Row stored) {
    addOld(stored, DELETE);
  }

  void finish() {
    oldRows.finish();
    newRows.finish();
  }

  private void addOld(Row stored, byte[] type) {
    for (int column = 0; column < extras; column++) {
      oldRows.extra(column).add(stored.extra(column), stored.index());
    }
    oldRows.extra(extras).addBytes(type);
    oldRows.add(stored);
  }
}
