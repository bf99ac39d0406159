package io.tailrace.storage.object;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;

/**
 * Reads an object by ranges. Each costs a request, so reads come from kept blocks, and a read that
 * continues a block fetches a larger one. Several columns can so be read ahead side by side.
 */
final class RangeChannel implements SeekableByteChannel {
  private static final int SMALLEST_BLOCK = 1 << 17;
  private static final int MOST_READ_AHEAD = 1 << 21;
  private static final int MOST_KEPT = 1 << 24;

  interface Ranges {
    void readFully(long position, byte[] into) throws IOException;
  }

  private static final class ByteRange {
    final long start;
    final byte[] bytes;

    ByteRange(long start, int length) {
      this.start = start;
      this.bytes = new byte[length];
    }

    long end() {
      return start + bytes.length;
    }
  }

  private final Ranges ranges;
  private final Closeable source;
  private final long size;

  /** The least recently used first. */
  private final Deque<ByteRange> blocks = new ArrayDeque<>();

  private long keptBytes;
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
    ByteRange block = blockAtPosition(into.remaining());
    int count = (int) Math.min(into.remaining(), block.end() - position);
    into.put(block.bytes, (int) (position - block.start), count);
    position += count;
    return count;
  }

  private ByteRange blockAtPosition(int wanted) throws IOException {
    long length = Math.max(wanted, SMALLEST_BLOCK);
    for (Iterator<ByteRange> kept = blocks.descendingIterator(); kept.hasNext(); ) {
      ByteRange block = kept.next();
      if (block.start <= position && position < block.end()) {
        kept.remove();
        blocks.addLast(block);
        return block;
      } else if (block.end() == position) {
        length = Math.max(length, Math.min(4L * block.bytes.length, MOST_READ_AHEAD));
      }
    }
    // A footer is read backwards, from its length at the very end.
    long start = Math.max(0, Math.min(position, size - SMALLEST_BLOCK));
    ByteRange block =
        new ByteRange(start, (int) Math.min(Math.min(length, MOST_KEPT), size - start));
    ranges.readFully(start, block.bytes);
    blocks.addLast(block);
    keptBytes += block.bytes.length;
    while (keptBytes > MOST_KEPT) {
      keptBytes -= blocks.removeFirst().bytes.length;
    }
    return block;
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
