package io.tailrace.pipeline.erase;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.state.LoadedTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the listed rows that a table still shows as present in its source. */
final class CurrentEntries {
  /** What a stored row says of its entry. The last in this order counts. */
  private record Sighting(String order, boolean present) {}

  private final LoadedTable table;
  private final List<String> fields;
  private final Map<Integer, Sighting> last = new ConcurrentHashMap<>();

  CurrentEntries(LoadedTable table) {
    this.table = table;
    this.fields = table.state().layout().fields().stream().map(Field::name).toList();
  }

  void see(int entry, Erasure.Cells rows, int row) {
    Sighting sighting =
        switch (table.state().layout().scdType()) {
          case SCD_TYPE_1 -> anyPresent(!isSoftDeleted(rows, row));
          case SCD_TYPE_2 -> anyPresent(own(rows, "__END_AT").isNull(row));
          case APPEND_ONLY -> logged(rows, row);
        };
    last.merge(
        entry, sighting, (one, other) -> one.order().compareTo(other.order()) < 0 ? other : one);
  }

  boolean hasSeen(int entry) {
    return last.containsKey(entry);
  }

  List<Integer> entries() {
    return last.entrySet().stream()
        .filter(entry -> entry.getValue().present())
        .map(Map.Entry::getKey)
        .toList();
  }

  private static Sighting anyPresent(boolean present) {
    return new Sighting(present ? "present" : "", present);
  }

  private boolean isSoftDeleted(Erasure.Cells rows, int row) {
    return table.state().layout().added().softDeletes()
        && own(rows, TableLayout.DELETED.name()).getLong(row) != 0;
  }

  /** Only the rows from the last snapshot on count. A snapshot follows the changes of its LSN. */
  private Sighting logged(Erasure.Cells rows, int row) {
    String lsn = Values.string(own(rows, "_start_lsn"), row);
    long operation = own(rows, "_operation").getLong(row);
    if (Lsn.parse(lsn).isBefore(table.state().loadedAfter())
        || Lsn.parse(lsn).isAfter(table.position().lsn())) {
      return anyPresent(false);
    }
    if (operation == Changes.SNAPSHOT) {
      return new Sighting(lsn + "~", true);
    }
    return new Sighting(
        String.format(
            Locale.ROOT,
            "%s%010d%s%d",
            lsn,
            own(rows, "_command_id").getLong(row),
            Values.string(own(rows, "_seqval"), row),
            operation),
        operation == Changes.INSERT || operation == Changes.AFTER);
  }

  private Vector own(Erasure.Cells rows, String field) {
    return rows.apply(fields.indexOf(field));
  }
}
