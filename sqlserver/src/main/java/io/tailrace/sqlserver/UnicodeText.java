package io.tailrace.sqlserver;

import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Decodes one {@code nchar} or {@code nvarchar} column. For a string the driver sets up a new
 * charset decoder each time, so here UTF-16 goes straight to UTF-8.
 */
final class UnicodeText implements ColumnCodec.Decoder {
  /** Longer text takes the usual way, so that a table of many columns holds little. */
  private static final int MOST_UNITS = 1024;

  private final byte[] utf8 = new byte[3 * MOST_UNITS];

  @Override
  public void decode(ResultSet result, int position, Vector to) throws SQLException {
    byte[] utf16 = result.getBytes(position);
    if (utf16 == null) {
      to.addNull();
    } else {
      add(utf16, to);
    }
  }

  void add(byte[] utf16, Vector to) {
    int length = utf16.length % 2 == 0 && utf16.length <= 2 * MOST_UNITS ? convert(utf16) : -1;
    if (length >= 0) {
      to.addBytes(utf8, 0, length);
    } else {
      Values.add(to, new String(utf16, StandardCharsets.UTF_16LE));
    }
  }

  /** The length in UTF-8. Negative if there is a surrogate, whose pairing is left to Java. */
  private int convert(byte[] utf16) {
    int length = 0;
    for (int i = 0; i < utf16.length; i += 2) {
      char unit = (char) ((utf16[i] & 0xFF) | (utf16[i + 1] << Byte.SIZE));
      if (unit < 0x80) {
        utf8[length++] = (byte) unit;
      } else if (unit < 0x800) {
        utf8[length++] = (byte) (0xC0 | (unit >> 6));
        utf8[length++] = (byte) (0x80 | (unit & 0x3F));
      } else if (Character.isSurrogate(unit)) {
        return -1;
      } else {
        utf8[length++] = (byte) (0xE0 | (unit >> 12));
        utf8[length++] = (byte) (0x80 | ((unit >> 6) & 0x3F));
        utf8[length++] = (byte) (0x80 | (unit & 0x3F));
      }
    }
    return length;
  }
}
