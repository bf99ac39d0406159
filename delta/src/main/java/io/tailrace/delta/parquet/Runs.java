package io.tailrace.delta.parquet;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Parquet's hybrid of repeated and bit-packed runs, for levels and dictionary ids. It works on
 * whole arrays, where parquet-java's own classes take a call per value.
 */
final class Runs {
  private static final int GROUP = 8;
  private static final int MAX_HEADER_BYTES = 5;

  private Runs() {}

  static byte[] repeated(int value, int count, int bitWidth) {
    ByteBuffer out = ByteBuffer.allocate(MAX_HEADER_BYTES + Integer.BYTES);
    putHeader(out, count << 1);
    for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
      out.put((byte) (value >>> shift));
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** One packed run. The page's compression takes care of repeats within it. */
  @SuppressWarnings("deprecation") // The packer has no other method that writes to an array.
  static byte[] packed(int[] values, int bitWidth) {
    int groups = (values.length + GROUP - 1) / GROUP;
    int[] padded = values.length % GROUP == 0 ? values : Arrays.copyOf(values, groups * GROUP);
    ByteBuffer out = ByteBuffer.allocate(MAX_HEADER_BYTES + groups * bitWidth);
    putHeader(out, (groups << 1) | 1);
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(bitWidth);
    for (int group = 0; group < groups; group++) {
      packer.pack8Values(padded, group * GROUP, out.array(), out.position() + group * bitWidth);
    }
    return Arrays.copyOf(out.array(), out.position() + groups * bitWidth);
  }

  /** The result may be longer than the count. */
  @SuppressWarnings("deprecation") // Unpacking from an array is the faster of the two forms.
  static int[] decode(ByteBuffer in, int bitWidth, int count) {
    int[] values = new int[count + GROUP];
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(bitWidth);
    int done = 0;
    while (done < count) {
      int header = getHeader(in);
      if ((header & 1) == 0) {
        int value = 0;
        for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
          value |= Byte.toUnsignedInt(in.get()) << shift;
        }
        int length = Math.min(header >>> 1, count - done);
        Arrays.fill(values, done, done + length, value);
        done += length;
      } else {
        int groups = Math.min(header >>> 1, (count - done + GROUP - 1) / GROUP);
        // Some writers leave out the padding of the last group.
        byte[] packed = new byte[groups * bitWidth];
        in.get(
            packed, 0, Math.min(packed.length, Math.max(in.remaining(), packed.length - bitWidth)));
        for (int group = 0; group < groups; group++, done += GROUP) {
          packer.unpack8Values(packed, group * bitWidth, values, done);
        }
      }
    }
    return values;
  }

  static int bitWidth(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  private static void putHeader(ByteBuffer out, int header) {
    int rest = header;
    for (; rest >= 0x80; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  private static int getHeader(ByteBuffer in) {
    int header = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      header |= (next & 0x7F) << shift;
      if (next >= 0) {
        return header;
      }
    }
  }
}
