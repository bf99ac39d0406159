package io.tailrace.sqlserver;

import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Decodes one {@code char} or {@code varchar} column. ASCII is the same in UTF-8 and in every code
 * page of the server, so such a value is copied as it came, with no string in between.
 */
final class CodePageText implements ColumnCodec.Decoder {
  /** From the first other value on, the driver decodes all, so that no more are fetched twice. */
  private boolean onlyAscii = true;

  @Override
  public void decode(ResultSet result, int position, Vector to) throws SQLException {
    if (onlyAscii) {
      byte[] bytes = result.getBytes(position);
      if (bytes == null) {
        to.addNull();
        return;
      }
      if (isAscii(bytes)) {
        to.addBytes(bytes);
        return;
      }
      onlyAscii = false;
    }
    Values.add(to, result.getString(position));
  }

  private static boolean isAscii(byte[] bytes) {
    int bits = 0;
    for (byte each : bytes) {
      bits |= each;
    }
    return bits >= 0;
  }
}
