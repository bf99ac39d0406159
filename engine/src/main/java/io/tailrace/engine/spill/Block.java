package io.tailrace.engine.spill;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.rows.PackedColumns;
import io.tailrace.core.rows.Vector;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The header of one batch in a run. A run is blocks, one after another. Each is six little-endian
 * ints (the fields below), its first key and its last, and then its {@link PackedColumns}. A block
 * of no rows ends the run, so that a file which was cut short shows it.
 *
 * @param columnsChecksum CRC-32C of the packed columns
 * @param headerChecksum CRC-32C of the other fields and the keys, which are trusted when a reader
 *     passes over the block
 */
record Block(
    int rowCount,
    int firstKeyBytes,
    int lastKeyBytes,
    int storedBytes,
    int columnsChecksum,
    int headerChecksum) {
  static final int HEADER_BYTES = 6 * Integer.BYTES;

  static Block parse(byte[] header) {
    ByteBuffer in = buffer(header);
    return new Block(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
  }

  static void write(ColumnBatch batch, OutputStream out) throws IOException {
    byte[] stored = PackedColumns.pack(batch);
    byte[] first = batch.lastColumn().copyBytes(0);
    byte[] last = batch.lastColumn().copyBytes(batch.rowCount() - 1);
    byte[] keys = ByteBuffer.allocate(first.length + last.length).put(first).put(last).array();
    new Block(
            batch.rowCount(),
            first.length,
            last.length,
            stored.length,
            checksum(stored, stored.length),
            0)
        .writeHeader(keys, out);
    out.write(stored);
  }

  static void writeEnd(OutputStream out) throws IOException {
    new Block(0, 0, 0, 0, 0, 0).writeHeader(new byte[0], out);
  }

  /** Whether the header and these keys are those that were written. */
  boolean isIntact(byte[] keys) {
    return headerChecksum == checksumWith(keys);
  }

  int keyBytes() {
    return firstKeyBytes + lastKeyBytes;
  }

  KeyRange keys(byte[] keys) {
    Vector both = new Vector(DataType.BINARY, 2);
    both.addBytes(keys, 0, firstKeyBytes);
    both.addBytes(keys, firstKeyBytes, lastKeyBytes);
    return KeyRange.of(both);
  }

  boolean isLargeRow() {
    return rowCount == 1 && storedBytes >= LargeValues.BYTES;
  }

  /** The key of a block of one row. */
  Vector onlyKey(byte[] keys) {
    Vector key = new Vector(DataType.BINARY, 1);
    key.addBytes(keys, 0, firstKeyBytes);
    return key;
  }

  /** Whether these are the packed columns that were written. */
  boolean holds(byte[] stored) {
    return checksum(stored, stored.length) == columnsChecksum;
  }

  private void writeHeader(byte[] keys, OutputStream out) throws IOException {
    out.write(fields(keys).putInt(checksumWith(keys)).put(keys).array());
  }

  private int checksumWith(byte[] keys) {
    return checksum(fields(keys).put(keys).array(), HEADER_BYTES - Integer.BYTES + keys.length);
  }

  /** All fields but the last, with room for that and the keys. */
  private ByteBuffer fields(byte[] keys) {
    return buffer(new byte[HEADER_BYTES + keys.length])
        .putInt(rowCount)
        .putInt(firstKeyBytes)
        .putInt(lastKeyBytes)
        .putInt(storedBytes)
        .putInt(columnsChecksum);
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, length);
    return (int) checksum.getValue();
  }

  private static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
