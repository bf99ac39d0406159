package io.tailrace.core.spi;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Physical row indexes of one data file. */
public final class RowSet implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RoaringBitmap rows = new RoaringBitmap();

  public static RowSet fromBytes(byte[] bytes) {
    RowSet set = new RowSet();
    try {
      set.rows.deserialize(ByteBuffer.wrap(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return set;
  }

  public byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(rows.serializedSizeInBytes());
    rows.serialize(bytes);
    return bytes.array();
  }

  public void add(long row) {
    if (row < 0 || row > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("No file has a row " + row);
    }
    rows.add((int) row);
  }

  public void addAll(RowSet other) {
    rows.or(other.rows);
  }

  public boolean contains(long row) {
    return row >= 0 && row <= Integer.MAX_VALUE && rows.contains((int) row);
  }

  public long size() {
    return rows.getLongCardinality();
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  public RoaringBitmap bitmap() {
    return rows;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowSet set && rows.equals(set.rows);
  }

  @Override
  public int hashCode() {
    // The bitmap's own hash depends on how it is stored.
    return rows.getCardinality();
  }
}
