package io.tailrace.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads a channel from a position of its own, so that several can share one channel. */
public final class ChannelInput extends InputStream {
  /** The JDK keeps a direct buffer per thread as large as the largest read. */
  private static final int MAX_READ_BYTES = 1 << 20;

  private static final class ReadFailure extends IOException {
    private static final long serialVersionUID = 1L;

    ReadFailure(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  private final SeekableByteChannel channel;
  private long position;

  public ChannelInput(SeekableByteChannel channel, long position) {
    this.channel = channel;
    this.position = position;
  }

  /** Whether a failure came from a channel, and so says nothing of the bytes in its file. */
  public static boolean caused(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(ReadFailure.class::isInstance);
  }

  public long position() {
    return position;
  }

  public byte[] readExactly(int length) throws IOException {
    return readExactly(this, length);
  }

  static byte[] readExactly(InputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    if (in.readNBytes(bytes, 0, length) < length) {
      throw new EOFException("The file ends too early");
    }
    return bytes;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) < 1 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int from, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(into, from, Math.min(length, MAX_READ_BYTES));
    try {
      int count = channel.position(position).read(buffer);
      position += Math.max(count, 0);
      return count;
    } catch (NoSuchFileException removed) {
      throw removed;
    } catch (IOException failure) {
      throw new ReadFailure(failure);
    }
  }

  @Override
  public long skip(long count) {
    position += count;
    return count;
  }
}
