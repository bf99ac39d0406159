package io.tailrace.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import java.util.Random;
import org.junit.jupiter.api.Test;

class UnicodeTextTest {
  private final UnicodeText text = new UnicodeText();

  @Test
  void everyUnitComesOutAsThroughAString() {
    for (int unit = 0; unit <= Character.MAX_VALUE; unit++) {
      assertAsThroughAString(new byte[] {(byte) unit, (byte) (unit >> 8), 'a', 0});
    }
  }

  @Test
  void soDoOddAndLongValues() {
    Random random = new Random(1);
    for (int length = 0; length < 2100; length++) {
      assertAsThroughAString("語".repeat(length).getBytes(UTF_16LE));
      byte[] noise = new byte[length % 9];
      random.nextBytes(noise);
      assertAsThroughAString(noise);
    }
  }

  private void assertAsThroughAString(byte[] utf16) {
    Vector column = new Vector(DataType.STRING);
    text.add(utf16, column);
    assertThat(column.copyBytes(0)).isEqualTo(new String(utf16, UTF_16LE).getBytes(UTF_8));
  }
}
