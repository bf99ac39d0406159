package io.tailrace.core.rows;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** One column of a batch, with no object per value. It only grows. See {@link DataType}. */
public final class Vector {
  private static final int FIRST_CAPACITY = 16;
  private static final long[] NO_LONGS = {};
  private static final int[] NO_OFFSETS = {};
  private static final byte[] NO_BYTES = {};

  private final DataType type;
  private final boolean heldAsBytes;
  private int size;
  private byte[] nulls = NO_BYTES;
  private long[] longs = NO_LONGS;
  private int[] offsets = NO_OFFSETS;
  private byte[] bytes = NO_BYTES;

  public Vector(DataType type) {
    this(type, FIRST_CAPACITY);
  }

  public Vector(DataType type, int expectedSize) {
    this.type = type;
    this.heldAsBytes = type.heldAsBytes();
    resize(expectedSize);
  }

  public DataType type() {
    return type;
  }

  public int size() {
    return size;
  }

  public boolean isNull(int row) {
    return nulls[row] != 0;
  }

  public long getLong(int row) {
    return longs[row];
  }

  /** The array that holds all byte values; a row's lie from {@link #start} to {@link #end}. */
  public byte[] bytes() {
    return bytes;
  }

  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  public byte[] copyBytes(int row) {
    return Arrays.copyOfRange(bytes, start(row), end(row));
  }

  public void addNull() {
    reserve(1);
    nulls[size] = 1;
    if (heldAsBytes) {
      offsets[size + 1] = offsets[size];
    }
    size++;
  }

  public void addLong(long value) {
    reserve(1);
    longs[size++] = value;
  }

  public void addBytes(byte[] value) {
    addBytes(value, 0, value.length);
  }

  public void addBytes(byte[] source, int from, int length) {
    reserve(1);
    int start = reserveBytes(length);
    System.arraycopy(source, from, bytes, start, length);
    offsets[++size] = start + length;
  }

  /** Adds one value that consists of these pieces. */
  public void addJoined(List<byte[]> pieces) {
    reserve(1);
    int end = reserveBytes(Math.toIntExact(pieces.stream().mapToLong(piece -> piece.length).sum()));
    for (byte[] piece : pieces) {
      System.arraycopy(piece, 0, bytes, end, piece.length);
      end += piece.length;
    }
    offsets[++size] = end;
  }

  public void add(Vector source, int row) {
    if (source.isNull(row)) {
      addNull();
    } else if (heldAsBytes) {
      reserve(1);
      int length = source.end(row) - source.start(row);
      offsets[size + 1] = append(source.bytes, source.start(row), length) + length;
      size++;
    } else {
      addLong(source.longs[row]);
    }
  }

  /** Adds the source's rows from {@code from} up to, but without, {@code to}. */
  public void addRange(Vector source, int from, int to) {
    int count = to - from;
    reserve(count);
    System.arraycopy(source.nulls, from, nulls, size, count);
    if (heldAsBytes) {
      int length = source.offsets[to] - source.offsets[from];
      int shift = append(source.bytes, source.offsets[from], length) - source.offsets[from];
      for (int i = 1; i <= count; i++) {
        offsets[size + i] = source.offsets[from + i] + shift;
      }
    } else {
      System.arraycopy(source.longs, from, longs, size, count);
    }
    size += count;
  }

  /** Whether two values are the same bit for bit. Null equals null. */
  public boolean sameValue(int row, Vector other, int otherRow) {
    if (isNull(row) || other.isNull(otherRow)) {
      return isNull(row) == other.isNull(otherRow);
    }
    return heldAsBytes
        ? compareBytes(row, other, otherRow) == 0
        : longs[row] == other.longs[otherRow];
  }

  public int compareBytes(int row, Vector other, int otherRow) {
    return Arrays.compareUnsigned(
        bytes, start(row), end(row), other.bytes, other.start(otherRow), other.end(otherRow));
  }

  public int compareBytes(int row, byte[] value) {
    return Arrays.compareUnsigned(bytes, start(row), end(row), value, 0, value.length);
  }

  /** How many bytes {@link #writeTo} takes, which is also about what the values take in memory. */
  public long sizeBytes() {
    return heldAsBytes ? size + 4L * (size + 1) + offsets[size] : 9L * size;
  }

  public void writeTo(ByteBuffer out) {
    out.put(nulls, 0, size);
    if (heldAsBytes) {
      out.asIntBuffer().put(offsets, 0, size + 1);
      out.position(out.position() + Integer.BYTES * (size + 1)).put(bytes, 0, offsets[size]);
    } else {
      out.asLongBuffer().put(longs, 0, size);
      out.position(out.position() + Long.BYTES * size);
    }
  }

  public static Vector readFrom(ByteBuffer in, DataType type, int size) {
    Vector vector = new Vector(type, size);
    vector.size = size;
    in.get(vector.nulls);
    if (vector.heldAsBytes) {
      in.asIntBuffer().get(vector.offsets);
      vector.bytes = new byte[vector.offsets[size]];
      in.position(in.position() + Integer.BYTES * (size + 1)).get(vector.bytes);
    } else {
      in.asLongBuffer().get(vector.longs);
      in.position(in.position() + Long.BYTES * size);
    }
    return vector;
  }

  private void reserve(int count) {
    if (size + count > nulls.length) {
      resize(Math.max(size + count, 2 * nulls.length));
    }
  }

  private void resize(int capacity) {
    nulls = Arrays.copyOf(nulls, capacity);
    if (heldAsBytes) {
      offsets = Arrays.copyOf(offsets, capacity + 1);
    } else {
      longs = Arrays.copyOf(longs, capacity);
    }
  }

  /**
   * Takes bytes of another vector, and returns where they start. A large array that is full is
   * shared, since neither vector can write to it again.
   */
  private int append(byte[] source, int from, int length) {
    if (length >= LargeValues.BYTES && length == source.length && offsets[size] == 0) {
      bytes = source;
      return 0;
    }
    int start = reserveBytes(length);
    System.arraycopy(source, from, bytes, start, length);
    return start;
  }

  private int reserveBytes(int length) {
    int start = offsets[size];
    int needed = Math.addExact(start, length);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
    }
    return start;
  }
}
