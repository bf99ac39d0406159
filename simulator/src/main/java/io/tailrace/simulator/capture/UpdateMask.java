package io.tailrace.simulator.capture;

/** The bits of {@code __$update_mask}. Ordinal 1 is the lowest bit of the last byte. */
final class UpdateMask {
  private UpdateMask() {}

  static byte[] full(int columnCount, boolean spareByte) {
    byte[] mask = new byte[(columnCount + (spareByte ? 8 : 7)) / 8];
    for (int ordinal = 1; ordinal <= columnCount; ordinal++) {
      set(mask, ordinal);
    }
    return mask;
  }

  static void set(byte[] mask, int ordinal) {
    mask[mask.length - 1 - (ordinal - 1) / 8] |= (byte) (1 << ((ordinal - 1) % 8));
  }

  static boolean isSet(byte[] mask, int ordinal) {
    int place = mask.length - 1 - (ordinal - 1) / 8;
    return ordinal > 0 && place >= 0 && (mask[place] & (1 << ((ordinal - 1) % 8))) != 0;
  }
}
