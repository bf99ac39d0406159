package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Row;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds the current row of one source. Bound expressions read it; plans fill it. */
final class Slot {
  /** Stands for whatever makes a value differ between evaluations over the same rows. */
  static final Slot VOLATILE = new Slot(0);

  /** The columns whose values the session may not see. */
  final BitSet masked = new BitSet();

  private final @Nullable Object[] nulls;
  @Nullable Object[] values;

  /** The stored version behind the values, if they come straight from a table. */
  @Nullable Row stored;

  Slot(int width) {
    nulls = new Object[width];
    values = nulls;
  }

  void set(Row row) {
    values = row.values();
    stored = row;
  }

  /** Makes every column NULL, as on the empty side of an outer join. */
  void clear() {
    values = nulls;
    stored = null;
  }

  /** Copies the current rows of the slots, to be put back by {@link #restore}. */
  static Object[] save(List<Slot> slots) {
    Object[] saved = new Object[slots.size()];
    for (int number = 0; number < saved.length; number++) {
      saved[number] = slots.get(number).save();
    }
    return saved;
  }

  Object save() {
    return stored != null ? stored : values;
  }

  static void restore(List<Slot> slots, Object[] saved) {
    for (int number = 0; number < saved.length; number++) {
      slots.get(number).restore(saved[number]);
    }
  }

  void restore(Object saved) {
    if (saved instanceof Row row) {
      set(row);
    } else {
      values = (Object[]) saved;
      stored = null;
    }
  }
}
