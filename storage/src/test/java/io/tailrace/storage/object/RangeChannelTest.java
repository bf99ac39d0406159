package io.tailrace.storage.object;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangeChannelTest {
  private static final int MEBIBYTE = 1 << 20;

  private final Random random = new Random(1);
  private byte[] content;
  private int requests;
  private long fetched;

  @ParameterizedTest
  @ValueSource(ints = {1, 100_000, 131_073, 40 * MEBIBYTE})
  void everyReadGivesTheObjectsBytes(int size) throws IOException {
    RangeChannel channel = open(size);
    for (int read = 0; read < 300; read++) {
      int start = random.nextBoolean() ? random.nextInt(size) : (int) (channel.position() % size);
      assertRead(channel, start, Math.min(1 << random.nextInt(21), size - start));
    }
    assertRead(channel, 0, size);
    assertThat(channel.read(ByteBuffer.allocate(1))).isNegative();
  }

  @Test
  void columnsThatAreReadSideBySideCostFewRequests() throws IOException {
    RangeChannel channel = open(16 * MEBIBYTE);
    for (int page = 0; page < 4 * MEBIBYTE; page += 4096) {
      for (int column = 0; column < 4; column++) {
        assertRead(channel, column * 4 * MEBIBYTE + page, 4096);
      }
    }
    assertThat(requests).isLessThanOrEqualTo(16);
    assertThat(fetched).isLessThan(20L * MEBIBYTE);
  }

  @Test
  void aFooterCostsOneSmallRequest() throws IOException {
    RangeChannel channel = open(16 * MEBIBYTE);
    assertRead(channel, content.length - 8, 8);
    assertRead(channel, content.length - 5008, 5000);

    assertThat(requests).isOne();
    assertThat(fetched).isLessThan(MEBIBYTE / 4);
  }

  private RangeChannel open(int size) {
    content = new byte[size];
    random.nextBytes(content);
    return new RangeChannel(
        (position, into) -> {
          requests++;
          fetched += into.length;
          System.arraycopy(content, (int) position, into, 0, into.length);
        },
        () -> {},
        size);
  }

  private void assertRead(RangeChannel channel, int start, int length) throws IOException {
    ByteBuffer part = ByteBuffer.allocate(length);
    channel.position(start);
    while (part.hasRemaining()) {
      assertThat(channel.read(part)).isPositive();
    }
    assertThat(part.flip().mismatch(ByteBuffer.wrap(content, start, length))).isNegative();
  }
}
