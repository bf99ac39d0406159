package io.tailrace.pipeline.run;

import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.rows.Vector;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The header of one batch in a run. A run is blocks, one after another. Each is six little-endian
 * ints (the fields below), its first key and its last, and then its columns, compressed with LZ4. A
 * block of no rows ends the run, so that a file which was cut short shows it.
 *
 * @param checksum CRC-32C of the keys and the compressed columns
 */
record Block(
    int rowCount,
    int firstKeyBytes,
    int lastKeyBytes,
    int rawBytes,
    int storedBytes,
    int checksum) {
  static final int HEADER_BYTES = 6 * Integer.BYTES;

  static Block parse(byte[] header) {
    ByteBuffer in = buffer(header);
    return new Block(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
  }

  static void write(ColumnBatch batch, OutputStream out) throws IOException {
    byte[] raw = new byte[Math.toIntExact(batch.sizeBytes())];
    ByteBuffer columns = buffer(raw);
    batch.columns().forEach(column -> column.writeTo(columns));
    Lz4Compressor compressor = new Lz4Compressor();
    byte[] stored = new byte[compressor.maxCompressedLength(raw.length)];
    int storedBytes = compressor.compress(raw, 0, raw.length, stored, 0, stored.length);
    byte[] first = batch.lastColumn().copyBytes(0);
    byte[] last = batch.lastColumn().copyBytes(batch.rowCount() - 1);
    CRC32C checksum = new CRC32C();
    checksum.update(first);
    checksum.update(last);
    checksum.update(stored, 0, storedBytes);
    out.write(
        buffer(new byte[HEADER_BYTES + first.length + last.length])
            .putInt(batch.rowCount())
            .putInt(first.length)
            .putInt(last.length)
            .putInt(raw.length)
            .putInt(storedBytes)
            .putInt((int) checksum.getValue())
            .put(first)
            .put(last)
            .array());
    out.write(stored, 0, storedBytes);
  }

  static void writeEnd(OutputStream out) throws IOException {
    out.write(new byte[HEADER_BYTES]);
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
    return rowCount == 1 && rawBytes >= LargeValues.BYTES;
  }

  /** The key of a block of one row. Empty if its two copies differ, as only damage makes them. */
  Optional<Vector> onlyKey(byte[] keys) {
    Vector key = new Vector(DataType.BINARY, 1);
    key.addBytes(keys, 0, firstKeyBytes);
    return Optional.of(key)
        .filter(unused -> Arrays.equals(keys, 0, firstKeyBytes, keys, firstKeyBytes, keys.length));
  }

  /** Empty if the bytes are not those that were written. */
  Optional<ColumnBatch> decode(byte[] keys, byte[] stored, List<DataType> types) {
    CRC32C actual = new CRC32C();
    actual.update(keys);
    actual.update(stored);
    if ((int) actual.getValue() != checksum) {
      return Optional.empty();
    }
    byte[] raw = new byte[rawBytes];
    ByteBuffer columns = buffer(raw);
    new Lz4Decompressor().decompress(stored, 0, stored.length, raw, 0, rawBytes);
    return Optional.of(
        new ColumnBatch(
            types.stream().map(type -> Vector.readFrom(columns, type, rowCount)).toList()));
  }

  private static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
