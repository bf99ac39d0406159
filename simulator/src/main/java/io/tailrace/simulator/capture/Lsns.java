package io.tailrace.simulator.capture;

import io.tailrace.simulator.value.SqlType;
import java.util.Arrays;
import java.util.HexFormat;

/** LSNs in the form that T-SQL sees: ten unsigned bytes. */
final class Lsns {
  static final SqlType TYPE = SqlType.binary(10);

  private Lsns() {}

  static byte[] zero() {
    return new byte[10];
  }

  static int compare(byte[] left, byte[] right) {
    return Arrays.compareUnsigned(left, right);
  }

  /** Adds 1 or -1. */
  static byte[] step(byte[] lsn, int step) {
    byte[] next = lsn.clone();
    int carry = step;
    for (int i = next.length - 1; i >= 0; i--) {
      int sum = Byte.toUnsignedInt(next[i]) + carry;
      next[i] = (byte) sum;
      carry = sum >> 8;
    }
    return next;
  }

  static String hex(byte[] lsn) {
    return "0x" + HexFormat.of().withUpperCase().formatHex(lsn);
  }

  /** As the management views write one, with the NUL that ends it. */
  static String text(byte[] lsn) {
    String digits = hex(lsn);
    return digits.substring(2, 10)
        + ":"
        + digits.substring(10, 18)
        + ":"
        + digits.substring(18)
        + '\0';
  }
}
