package io.tailrace.parquet;

import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.RowSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The keys of evenly spaced rows of a file in key order, and of its last row. They are kept in the
 * file's footer, and tell between which rows a key must lie, so that finding it costs the same in a
 * table of any size.
 */
public final class SparseKeyIndex {
  private static final int MOST_MARKS = 512;
  private static final int LEAST_SPACING = 64;

  /** A longer key is cut, which only makes more rows candidates. */
  private static final int MARK_BYTES = 64;

  private List<byte[]> marks = new ArrayList<>();
  private int spacing = LEAST_SPACING;
  private long rowCount;
  private byte[] lastKey = {};

  /** The name of the footer's entry. A new form of the marks needs a new number in it. */
  public static String entry(String keyLayout) {
    return "tailrace.keyMarks.1." + keyLayout;
  }

  /** Takes the keys of the file's next rows. */
  public void add(Vector keys) {
    for (int row = 0; row < keys.size(); row++, rowCount++) {
      if ((row == 0 ? keys.compareBytes(0, lastKey) : keys.compareBytes(row, keys, row - 1)) < 0) {
        throw new IllegalArgumentException("Row " + rowCount + " is not in key order");
      }
      if (rowCount == (long) marks.size() * spacing) {
        marks.add(cut(keys.copyBytes(row)));
        thinIfMany();
      }
    }
    if (keys.size() > 0) {
      lastKey = keys.copyBytes(keys.size() - 1);
    }
  }

  /** Base64 of the spacing, each mark after its length, and a checksum. */
  public String toText() {
    ByteBuffer bytes =
        ByteBuffer.allocate(2 * Integer.BYTES + (marks.size() + 1) * (MARK_BYTES + 1));
    bytes.putInt(spacing);
    Stream.concat(marks.stream(), Stream.of(cut(lastKey)))
        .forEach(mark -> bytes.put((byte) mark.length).put(mark));
    bytes.putInt(checksum(bytes.array(), bytes.position()));
    return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), bytes.position()));
  }

  /** The rows that may have one of the keys. It may name rows past the file's end. */
  public static RowSet candidates(String text, Vector sortedKeys) throws IOException {
    byte[] bytes = Base64.getDecoder().decode(text);
    int end = bytes.length - Integer.BYTES;
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (in.getInt(end) != checksum(bytes, end)) {
      throw new IOException("Its key marks do not match their checksum");
    }
    RowSet rows = new RowSet();
    int spacing = in.getInt();
    byte[] mark = read(in);
    int next = 0;
    for (long row = 0; in.position() < end; row += spacing) {
      while (next < sortedKeys.size() && sortedKeys.compareBytes(next, mark) < 0) {
        next++;
      }
      mark = read(in);
      if (next < sortedKeys.size() && startsAtOrBelow(sortedKeys, next, mark)) {
        rows.bitmap().add(row, row + spacing);
      }
    }
    return rows;
  }

  private void thinIfMany() {
    if (marks.size() > MOST_MARKS) {
      List<byte[]> kept = new ArrayList<>();
      for (int i = 0; i < marks.size(); i += 2) {
        kept.add(marks.get(i));
      }
      marks = kept;
      spacing *= 2;
    }
  }

  private static boolean startsAtOrBelow(Vector keys, int row, byte[] mark) {
    int end = Math.min(keys.end(row), keys.start(row) + MARK_BYTES);
    return Arrays.compareUnsigned(keys.bytes(), keys.start(row), end, mark, 0, mark.length) <= 0;
  }

  private static byte[] cut(byte[] key) {
    return Arrays.copyOf(key, Math.min(key.length, MARK_BYTES));
  }

  private static byte[] read(ByteBuffer in) {
    byte[] mark = new byte[in.get()];
    in.get(mark);
    return mark;
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32 checksum = new CRC32();
    checksum.update(bytes, 0, length);
    return (int) checksum.getValue();
  }
}
