package io.tailrace.simulator.value;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** UTF-16LE as nvarchar stores it. Java's own charset would replace an unpaired surrogate. */
public final class Utf16 {
  private Utf16() {}

  public static byte[] encode(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(text.length() * 2).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asCharBuffer().put(text);
    return bytes.array();
  }

  public static String decode(byte[] bytes) {
    byte[] whole = bytes.length % 2 == 0 ? bytes : Arrays.copyOf(bytes, bytes.length + 1);
    return ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString();
  }
}
