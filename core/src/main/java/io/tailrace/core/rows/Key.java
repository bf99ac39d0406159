package io.tailrace.core.rows;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A row's key as bytes, made by {@link KeyEncoder}. The order of the bytes is Tailrace's own order
 * of rows, which need not be the server's.
 */
public final class Key implements Comparable<Key>, Serializable {
  private static final long serialVersionUID = 1L;

  public static final Key LOWEST = new Key(new byte[0]);

  /** Above every real key, since those start with 0 or 1. */
  public static final Key HIGHEST = new Key(new byte[] {(byte) 0xFF});

  private final byte[] bytes;

  private Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key at(Vector keys, int row) {
    return new Key(keys.copyBytes(row));
  }

  public static Key parse(String hex) {
    return new Key(HexFormat.of().parseHex(hex));
  }

  /** The next possible key. */
  public Key next() {
    return new Key(Arrays.copyOf(bytes, bytes.length + 1));
  }

  /** A key above all whose columns begin with this key's columns. */
  public Key aboveExtensions() {
    byte[] above = Arrays.copyOf(bytes, bytes.length + 1);
    above[bytes.length] = (byte) 0xFF;
    return new Key(above);
  }

  /** The first row of sorted keys that is not below this key; their count if there is none. */
  public int firstNotBelow(Vector sortedKeys) {
    int low = 0;
    int high = sortedKeys.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sortedKeys.compareBytes(middle, bytes) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  /** Hex digits, which {@link #parse} reads. */
  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }
}
