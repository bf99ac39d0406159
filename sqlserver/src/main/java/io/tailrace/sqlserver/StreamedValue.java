package io.tailrace.sqlserver;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reads one long value in pieces. Asked for it whole, the driver would hold its packets, its bytes
 * and its text all at once.
 */
final class StreamedValue extends OutputStream {
  private final List<byte[]> pieces = new ArrayList<>();

  private StreamedValue() {}

  /** The value must not be null. */
  static void read(ResultSet result, int position, Vector to) throws SQLException {
    StreamedValue value = new StreamedValue();
    try {
      if (to.type().equals(DataType.STRING)) {
        try (Reader text = result.getCharacterStream(position);
            Writer encoder = new OutputStreamWriter(value, StandardCharsets.UTF_8)) {
          text.transferTo(encoder);
        }
      } else {
        try (InputStream bytes = result.getBinaryStream(position)) {
          bytes.transferTo(value);
        }
      }
    } catch (IOException failure) {
      // The driver's streams drop the SQLState, and nothing but the connection can fail in them.
      throw new SQLException(failure.getMessage(), "08S01", failure);
    }
    to.addJoined(value.pieces);
  }

  @Override
  public void write(int oneByte) {
    pieces.add(new byte[] {(byte) oneByte});
  }

  @Override
  public void write(byte[] bytes, int from, int length) {
    pieces.add(Arrays.copyOfRange(bytes, from, from + length));
  }
}
