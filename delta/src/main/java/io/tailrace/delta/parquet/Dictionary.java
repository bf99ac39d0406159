package io.tailrace.delta.parquet;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column chunk, for as long as they are few. */
final class Dictionary {
  private static final int MAX_ENTRIES = 4096;
  private static final int MAX_BYTES = 128 << 10;
  private static final int SLOT_BITS = 14;
  private static final int HASHED_BYTES = 64;

  /** Values that are alike in the hashed bytes would otherwise make each look-up a scan. */
  private static final int MAX_PROBES = 64;

  private final Vector entries;
  private final boolean heldAsBytes;

  /** Open addressing: an entry's id plus one, or zero. */
  private final short[] slots = new short[1 << SLOT_BITS];

  Dictionary(DataType type) {
    entries = new Vector(type);
    heldAsBytes = type.heldAsBytes();
  }

  Vector entries() {
    return entries;
  }

  /** The ids of the values that are not null; null if the dictionary cannot hold them all. */
  int @Nullable [] idsOf(Vector values, int presentCount) {
    int[] ids = new int[presentCount];
    int count = 0;
    for (int row = 0; row < values.size(); row++) {
      if (!values.isNull(row)) {
        int id = idOf(values, row);
        if (id < 0) {
          return null;
        }
        ids[count++] = id;
      }
    }
    return ids;
  }

  private int idOf(Vector values, int row) {
    int slot = (int) ((hash(values, row) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
    for (int probes = 0; slots[slot] != 0; probes++) {
      if (entries.sameValue(slots[slot] - 1, values, row)) {
        return slots[slot] - 1;
      }
      if (probes == MAX_PROBES) {
        return -1;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    long length = heldAsBytes ? values.end(row) - values.start(row) : 0;
    if (entries.size() == MAX_ENTRIES || entries.sizeBytes() + length > MAX_BYTES) {
      return -1;
    }
    entries.add(values, row);
    slots[slot] = (short) entries.size();
    return entries.size() - 1;
  }

  private long hash(Vector values, int row) {
    if (!heldAsBytes) {
      return values.getLong(row);
    }
    byte[] bytes = values.bytes();
    int start = values.start(row);
    int length = values.end(row) - start;
    long hash = length;
    int end = start + Math.min(length, HASHED_BYTES);
    for (int i = start; i < end; i++) {
      hash = 31 * hash + bytes[i];
    }
    return hash;
  }
}
