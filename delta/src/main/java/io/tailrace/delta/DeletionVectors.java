package io.tailrace.delta;

import io.tailrace.core.seam.Storage;
import io.tailrace.delta.log.DeltaLog;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
    RowSet rows = new RowSet();
    if (file.deletionVector() != null) {
      for (long row : new DeltaLog(storage, folder).deletedRows(file.deletionVector())) {
        rows.add(row);
      }
    }
    return rows;
  }

  DataFile.DeletionVector add(RowSet rows) throws IOException {
    rows.bitmap().runOptimize();
    byte[] bitmap = rows.toBytes();
    // One bucket of rows, that of the indexes whose high 32 bits are zero.
    byte[] data =
        ByteBuffer.allocate(BITMAP_HEADER_BYTES + bitmap.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(PORTABLE_BITMAP_MAGIC)
            .putLong(1)
            .putInt(0)
            .put(bitmap)
            .array();
    CRC32 checksum = new CRC32();
    checksum.update(data);
    DataOutputStream out = new DataOutputStream(content);
    if (content.size() == 0) {
      out.writeByte(FILE_VERSION);
    }
    int offset = content.size();
    out.writeInt(data.length);
    out.write(data);
    out.writeInt((int) checksum.getValue());
    return DeltaLog.vectorIn(id, offset, data.length, rows.size());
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
