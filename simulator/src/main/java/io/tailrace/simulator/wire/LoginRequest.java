package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Login;
import io.tailrace.simulator.value.Utf16;
import java.nio.ByteBuffer;

/** A LOGIN7 message, with the protocol version and the packet size that the server grants. */
record LoginRequest(Login login, int protocolVersion, int packetSize) {
  private static final int TDS_7_3 = 0x73000000;
  private static final int TDS_7_3_B = 0x730B0003;
  private static final int TDS_7_4 = 0x74000004;
  private static final int TDS_8 = 0x08000000;

  static LoginRequest parse(ByteBuffer body, boolean encrypted) {
    byte[] password = field(body, 44);
    for (int i = 0; i < password.length; i++) {
      int swapped = (password[i] ^ 0xA5) & 0xFF;
      password[i] = (byte) ((swapped << 4) | (swapped >> 4));
    }
    Login login =
        new Login(
            text(body, 40), Utf16.decode(password), text(body, 68), text(body, 48), text(body, 36));
    int version = body.getInt(4);
    int wanted = body.getInt(8);
    // An encrypted packet has to fit one TLS record.
    int packetSize =
        wanted <= 0
            ? Output.DEFAULT_PACKET_SIZE
            : Math.max(512, Math.min(wanted, encrypted ? 16_384 : 32_767));
    return new LoginRequest(
        login, version == TDS_8 ? TDS_7_4 : Math.min(version, TDS_7_4), packetSize);
  }

  /** Older clients do not know the date and time types. */
  boolean hasSupportedProtocol() {
    return protocolVersion >= TDS_7_3;
  }

  boolean knowsNullBitmaps() {
    return protocolVersion >= TDS_7_3_B;
  }

  private static String text(ByteBuffer body, int pair) {
    return Utf16.decode(field(body, pair));
  }

  private static byte[] field(ByteBuffer body, int pair) {
    byte[] bytes = new byte[2 * body.getChar(pair + 2)];
    if (bytes.length > 0) {
      body.get(body.getChar(pair), bytes);
    }
    return bytes;
  }
}
