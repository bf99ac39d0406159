package io.tailrace.core.rows;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import javax.crypto.Mac;

/** Gives HMAC-SHA256 of each {@link ValueText} in UTF-8, as lower-case hex. For one thread. */
public final class ValueHasher {
  private static final int HEX_DIGITS = 64;

  /** Bytes are spelled a piece at a time, since a large value has no room to be doubled. */
  private static final int PIECE_BYTES = 8192;

  private final Mac mac;

  public ValueHasher(Mac mac) {
    this.mac = mac;
  }

  /** Null stays null. */
  public Vector hash(Vector values) {
    Vector hashes = new Vector(DataType.STRING, values.size(), HEX_DIGITS * values.size());
    for (int row = 0; row < values.size(); row++) {
      if (values.isNull(row)) {
        hashes.addNull();
      } else {
        take(values, row);
        hashes.addBytes(finish().getBytes(StandardCharsets.UTF_8));
      }
    }
    return hashes;
  }

  public String hash(String text) {
    take(text);
    return finish();
  }

  private void take(Vector values, int row) {
    switch (values.type().kind()) {
      case STRING ->
          mac.update(values.bytes(), values.start(row), values.end(row) - values.start(row));
      case BINARY -> {
        take("0x");
        HexFormat hex = HexFormat.of().withUpperCase();
        for (int from = values.start(row); from < values.end(row); from += PIECE_BYTES) {
          take(hex.formatHex(values.bytes(), from, Math.min(values.end(row), from + PIECE_BYTES)));
        }
      }
      default -> take(ValueText.of(values, row));
    }
  }

  private void take(String text) {
    mac.update(text.getBytes(StandardCharsets.UTF_8));
  }

  private String finish() {
    return HexFormat.of().formatHex(mac.doFinal());
  }
}
