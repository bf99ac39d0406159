package io.tailrace.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.junit.jupiter.api.Test;

/** parquet-java is the other side in both directions. */
class RunsTest {
  private static final int[] COUNTS = {1, 7, 8, 9, 63, 1001};

  private final Random random = new Random(1);

  @Test
  void whatIsPackedIsReadByTheLibrary() throws IOException {
    for (int bitWidth = 1; bitWidth <= Integer.SIZE; bitWidth++) {
      for (int count : COUNTS) {
        int[] values = values(bitWidth, count);
        var decoder =
            new RunLengthBitPackingHybridDecoder(
                bitWidth, new ByteArrayInputStream(RleHybrid.packed(values, bitWidth)));
        for (int value : values) {
          assertThat(decoder.readInt()).isEqualTo(value);
        }
      }
    }
  }

  @Test
  void whatTheLibraryWritesIsDecoded() throws IOException {
    for (int bitWidth = 0; bitWidth <= Integer.SIZE; bitWidth++) {
      for (int count : COUNTS) {
        int[] values = values(bitWidth, count);
        try (var encoder =
            new RunLengthBitPackingHybridEncoder(
                bitWidth, 64, 1 << 20, new HeapByteBufferAllocator())) {
          for (int value : values) {
            encoder.writeInt(value);
          }
          ByteBuffer runs = ByteBuffer.wrap(encoder.toBytes().toInputStream().readAllBytes());
          assertThat(RleHybrid.decode(runs, bitWidth, count)).isEqualTo(values);
        }
      }
    }
  }

  @Test
  void paddingMayBeMissingButNoValue() throws IOException {
    int[] values = values(8, 9);
    byte[] run = RleHybrid.packed(values, 8);

    assertThat(RleHybrid.decode(ByteBuffer.wrap(Arrays.copyOf(run, 10)), 8, 9)).isEqualTo(values);
    assertThatThrownBy(() -> RleHybrid.decode(ByteBuffer.wrap(Arrays.copyOf(run, 9)), 8, 9))
        .isInstanceOf(BufferUnderflowException.class);
  }

  /** Some stretches repeat a value, so that both kinds of run occur. */
  private int[] values(int bitWidth, int count) {
    int[] values = new int[count];
    for (int i = 0; i < count; i++) {
      values[i] = i % 50 > 25 ? values[i - 1] : (int) (random.nextLong() & ((1L << bitWidth) - 1));
    }
    return values;
  }
}
