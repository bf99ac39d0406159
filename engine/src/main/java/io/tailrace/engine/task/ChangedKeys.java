package io.tailrace.engine.task;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.Sorter;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunReader;
import io.tailrace.engine.spill.SortedRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The keys that some runs hold within one range, for looking up. */
final class ChangedKeys {
  private final Vector sorted = new Vector(DataType.BINARY);

  /** Where the last look-up ended. Files are mostly sorted too, so the next ends close by. */
  private int finger;

  private ChangedKeys() {}

  /** Empty if they are more than a task may hold. */
  static Optional<ChangedKeys> load(
      List<SortedRun> runs, TableLayout layout, KeyRange range, TaskContext context) {
    List<ColumnBatch> batches = new ArrayList<>();
    long sizeBytes = 0;
    for (SortedRun run : runs) {
      for (RunReader reader = RunReader.ofKeys(run, layout, range, context); reader.hasNext(); ) {
        Vector keys = reader.next().lastColumn();
        batches.add(new ColumnBatch(List.of(keys)));
        sizeBytes += keys.sizeBytes();
        if (2 * sizeBytes > context.limits().sortBytes()) {
          return Optional.empty();
        }
      }
    }
    ChangedKeys changed = new ChangedKeys();
    Sorter.sort(batches, batch -> changed.sorted.addRange(batch.lastColumn(), 0, batch.rowCount()));
    return Optional.of(changed);
  }

  Vector sorted() {
    return sorted;
  }

  boolean isEmpty() {
    return sorted.size() == 0;
  }

  boolean contains(Vector keys, int row) {
    int low = 0;
    int high = sorted.size();
    if (finger == 0 || sorted.compareBytes(finger - 1, keys, row) < 0) {
      low = finger;
      for (int step = 1; low + step <= high; step *= 2) {
        if (sorted.compareBytes(low + step - 1, keys, row) >= 0) {
          high = low + step - 1;
          break;
        }
        low += step;
      }
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted.compareBytes(middle, keys, row) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    finger = low;
    return low < sorted.size() && sorted.compareBytes(low, keys, row) == 0;
  }
}
