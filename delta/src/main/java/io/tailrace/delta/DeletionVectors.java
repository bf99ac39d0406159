package io.tailrace.delta;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.log.DeltaLog;
import io.tailrace.parquet.ChannelInput;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;

/**
 * Collects the deletion vectors of one commit into one file. Kernel reads these but writes none.
 */
final class DeletionVectors {
  private static final byte FILE_VERSION = 1;
  private static final int PORTABLE_BITMAP_MAGIC = 1681511377;
  private static final int BITMAP_HEADER_BYTES = 16;

  private final UUID id = UUID.randomUUID();
  private final ByteArrayOutputStream content = new ByteArrayOutputStream();

  static RowSet read(Storage storage, String folder, DataFile file) {
    DataFile.DeletionVector vector = file.deletionVector();
    if (vector == null) {
      return new RowSet();
    }
    DeltaLog log = new DeltaLog(storage, folder);
    Optional<String> path = log.pathOf(vector);
    Optional<RowSet> portable = path.flatMap(stored -> readPortable(storage, stored, vector));
    if (portable.isPresent()) {
      return portable.get();
    }
    try {
      RowSet rows = new RowSet();
      Arrays.stream(log.deletedRows(vector)).forEach(rows::add);
      return rows;
    } catch (TailraceException failure) {
      throw failure.code() == ErrorCode.STATE_DAMAGED && path.isPresent()
          ? FileFailures.damaged(storage.location(path.get()), "is damaged", failure)
          : failure;
    }
  }

  /**
   * Takes the form that is written here as it is, where Kernel would go through it row by row.
   * Empty for all else, damage included, which Kernel reads or reports.
   */
  private static Optional<RowSet> readPortable(
      Storage storage, String path, DataFile.DeletionVector vector) {
    int length = vector.sizeInBytes();
    byte[] stored;
    try (SeekableByteChannel channel = FileFailures.open(storage, path)) {
      stored =
          new ChannelInput(channel, Objects.requireNonNullElse(vector.offset(), 0))
              .readNBytes(length + 2 * Integer.BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (stored.length < length + 2 * Integer.BYTES) {
      throw FileFailures.damaged(storage.location(path), "is cut short", new EOFException());
    }
    if (length <= BITMAP_HEADER_BYTES) {
      return Optional.empty();
    }
    byte[] bitmap =
        Arrays.copyOfRange(stored, Integer.BYTES + BITMAP_HEADER_BYTES, Integer.BYTES + length);
    return Arrays.equals(stored, frame(bitmap))
        ? Optional.of(RowSet.fromBytes(bitmap))
        : Optional.empty();
  }

  /** Its length, one bucket for the indexes whose high 32 bits are zero, and its checksum. */
  private static byte[] frame(byte[] bitmap) {
    int length = BITMAP_HEADER_BYTES + bitmap.length;
    ByteBuffer frame = ByteBuffer.allocate(length + 2 * Integer.BYTES).putInt(length);
    frame
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(PORTABLE_BITMAP_MAGIC)
        .putLong(1)
        .putInt(0)
        .put(bitmap);
    CRC32 checksum = new CRC32();
    checksum.update(frame.array(), Integer.BYTES, length);
    return frame.order(ByteOrder.BIG_ENDIAN).putInt((int) checksum.getValue()).array();
  }

  DataFile.DeletionVector add(RowSet rows) {
    rows.bitmap().runOptimize();
    byte[] bitmap = rows.toBytes();
    if (content.size() == 0) {
      content.write(FILE_VERSION);
    }
    int offset = content.size();
    content.writeBytes(frame(bitmap));
    return DeltaLog.vectorIn(id, offset, BITMAP_HEADER_BYTES + bitmap.length, rows.size());
  }

  /** Writes the file, if there is any vector, and returns its path. */
  Optional<String> write(Storage storage, String folder) throws IOException {
    if (content.size() == 0) {
      return Optional.empty();
    }
    String path = folder + "/deletion_vector_" + id + ".bin";
    try (OutputStream out = storage.create(path)) {
      content.writeTo(out);
    }
    return Optional.of(path);
  }
}
