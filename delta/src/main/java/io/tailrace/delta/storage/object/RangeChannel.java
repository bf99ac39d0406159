package io.tailrace.delta.storage.object;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads an object by ranges. Each costs a request, so small reads come from a few kept blocks. */
final class RangeChannel implements SeekableByteChannel {
  private static final int BLOCK_BYTES = 1 << 18;
  private static final int MOST_BLOCKS = 32;

  interface Ranges {
    void readFully(long position, byte[] into) throws IOException;
  }

  private final Ranges ranges;
  private final Closeable source;
  private final long size;

  /** By their start, the least recently used first. */
  private final Map<Long, byte[]> blocks = new LinkedHashMap<>(MOST_BLOCKS, 1, true);

  private long position;
  private boolean open = true;

  RangeChannel(Ranges ranges, Closeable source, long size) {
    this.ranges = ranges;
    this.source = source;
    this.size = size;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    if (position >= size) {
      return -1;
    }
    boolean large = into.remaining() >= BLOCK_BYTES;
    long start = large ? position : position - position % BLOCK_BYTES;
    byte[] bytes = large ? fetch(start, into.remaining()) : block(start);
    int offset = (int) (position - start);
    int count = Math.min(into.remaining(), bytes.length - offset);
    into.put(bytes, offset, count);
    position += count;
    return count;
  }

  private byte[] block(long start) throws IOException {
    byte[] block = blocks.get(start);
    if (block == null) {
      if (blocks.size() == MOST_BLOCKS) {
        blocks.remove(blocks.keySet().iterator().next());
      }
      block = fetch(start, BLOCK_BYTES);
      blocks.put(start, block);
    }
    return block;
  }

  private byte[] fetch(long start, int most) throws IOException {
    byte[] bytes = new byte[(int) Math.min(most, size - start)];
    ranges.readFully(start, bytes);
    return bytes;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long target) {
    position = target;
    return this;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long length) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() throws IOException {
    open = false;
    source.close();
  }
}
