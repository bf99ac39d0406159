package io.tailrace.parquet;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column chunk, for as long as they are few. */
final class Dictionary {
  private static final int MAX_ENTRIES = 4096;
  private static final int MAX_BYTES = 128 << 10;
  private static final int SLOT_BITS = 14;
  private static final int HASHED_BYTES = 64;

  /** Values that are alike in the hashed bytes would otherwise make each look-up a scan. */
  private static final int MAX_PROBES = 64;

  /**
   * A longer value is compared with the one before it first, since hashing it would take longer.
   */
  private static final int SHORT_BYTES = 8;

  private final Vector entries;
  private final boolean heldAsBytes;

  /** Open addressing: an entry's id plus one, or zero. */
  private final short[] slots = new short[1 << SLOT_BITS];

  private int lastId = -1;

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
        int id = heldAsBytes ? idOfBytes(values, row) : idOfLong(values.getLong(row));
        if (id < 0) {
          return null;
        }
        ids[count++] = id;
      }
    }
    return ids;
  }

  private int idOfLong(long value) {
    int slot = firstSlot(value);
    for (int probes = 0; slots[slot] != 0; probes++) {
      if (entries.getLong(slots[slot] - 1) == value) {
        return slots[slot] - 1;
      }
      if (probes == MAX_PROBES) {
        return -1;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    if (entries.size() == MAX_ENTRIES) {
      return -1;
    }
    entries.addLong(value);
    return claim(slot);
  }

  private int idOfBytes(Vector values, int row) {
    byte[] bytes = values.bytes();
    int start = values.start(row);
    int end = values.end(row);
    if (lastId >= 0 && end - start > SHORT_BYTES && holds(lastId, bytes, start, end)) {
      return lastId;
    }
    int slot = firstSlot(hash(bytes, start, end));
    for (int probes = 0; slots[slot] != 0; probes++) {
      if (holds(slots[slot] - 1, bytes, start, end)) {
        lastId = slots[slot] - 1;
        return lastId;
      }
      if (probes == MAX_PROBES) {
        return -1;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    if (entries.size() == MAX_ENTRIES || entries.sizeBytes() + end - start > MAX_BYTES) {
      return -1;
    }
    entries.add(values, row);
    return claim(slot);
  }

  private boolean holds(int id, byte[] bytes, int start, int end) {
    return Arrays.equals(entries.bytes(), entries.start(id), entries.end(id), bytes, start, end);
  }

  /** Gives the slot to the newest entry. */
  private int claim(int slot) {
    slots[slot] = (short) entries.size();
    return entries.size() - 1;
  }

  private static int firstSlot(long hash) {
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
  }

  private static long hash(byte[] bytes, int start, int end) {
    long hash = (long) end - start;
    int last = Math.min(end, start + HASHED_BYTES);
    for (int i = start; i < last; i++) {
      hash = 31 * hash + bytes[i];
    }
    return hash;
  }
}
