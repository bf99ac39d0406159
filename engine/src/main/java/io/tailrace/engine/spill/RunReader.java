package io.tailrace.engine.spill;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.LargeValues;
import io.tailrace.core.rows.PackedColumns;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.dispatch.TaskContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the part of a run that lies in a key range. It keeps no file open between batches, so a
 * merge can have any number of inputs.
 */
public final class RunReader implements Iterator<ColumnBatch> {
  private interface Bytes {
    byte[] at(long offset, int length) throws IOException;
  }

  private interface Reading<T> {
    T from(Bytes bytes) throws IOException;
  }

  private final SortedRun run;
  private final List<DataType> types;
  private final KeyRange keys;
  private final TaskContext context;
  private final boolean onlyKeys;
  private long offset;
  private boolean ended;
  private @Nullable ColumnBatch ahead;

  public RunReader(SortedRun run, TableLayout layout, KeyRange keys, TaskContext context) {
    this(run, layout, keys, context, false);
  }

  /** Its batches are good for their last column alone, which saves decoding the others. */
  public static RunReader ofKeys(
      SortedRun run, TableLayout layout, KeyRange keys, TaskContext context) {
    return new RunReader(run, layout, keys, context, true);
  }

  private RunReader(
      SortedRun run, TableLayout layout, KeyRange keys, TaskContext context, boolean onlyKeys) {
    this.onlyKeys = onlyKeys;
    this.run = run;
    this.types = run.kind().types(layout);
    this.keys = keys;
    this.context = context;
  }

  @Override
  public boolean hasNext() {
    if (ahead != null || ended) {
      return ahead != null;
    }
    ahead = withBytes(bytes -> Optional.ofNullable(seek(bytes))).orElse(null);
    return ahead != null;
  }

  @Override
  public ColumnBatch next() {
    ColumnBatch batch = hasNext() ? ahead : null;
    if (batch == null) {
      throw new NoSuchElementException();
    }
    ahead = null;
    return batch;
  }

  private <T> T withBytes(Reading<T> reading) {
    context.cancellation().check();
    byte[] inline = run.inline();
    try {
      if (inline != null) {
        return reading.from(
            (from, length) -> Arrays.copyOfRange(inline, (int) from, (int) from + length));
      }
      try (SeekableByteChannel file = context.storage().open(Objects.requireNonNull(run.path()))) {
        return reading.from((from, length) -> read(file, from, length));
      }
    } catch (NoSuchFileException missing) {
      throw damaged();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private @Nullable ColumnBatch seek(Bytes bytes) throws IOException {
    while (true) {
      Block block = Block.parse(bytes.at(offset, Block.HEADER_BYTES));
      byte[] bounds = bytes.at(offset + Block.HEADER_BYTES, block.keyBytes());
      if (!block.isIntact(bounds)) {
        throw damaged();
      }
      if (block.rowCount() == 0) {
        ended = true;
        return null;
      }
      long start = offset + Block.HEADER_BYTES + block.keyBytes();
      offset = start + block.storedBytes();
      KeyRange held = block.keys(bounds);
      ended = held.last().compareTo(keys.last()) > 0;
      if (held.overlaps(keys)) {
        return block.isLargeRow()
            ? deferred(block, bounds, start)
            : keys.slice(decode(block, start, bytes));
      }
      if (ended) {
        return null;
      }
    }
  }

  private ColumnBatch deferred(Block block, byte[] bounds, long start) {
    return ColumnBatch.deferred(
        block.onlyKey(bounds),
        () -> {
          LargeValues.awaitRoom(block.storedBytes());
          return withBytes(bytes -> decode(block, start, bytes));
        });
  }

  private ColumnBatch decode(Block block, long start, Bytes bytes) throws IOException {
    byte[] stored = bytes.at(start, block.storedBytes());
    if (!block.holds(stored)) {
      throw damaged();
    }
    return onlyKeys
        ? new ColumnBatch(List.of(PackedColumns.unpackLast(stored, types, block.rowCount())))
        : PackedColumns.unpack(stored, types, block.rowCount());
  }

  private byte[] read(SeekableByteChannel file, long from, int length) throws IOException {
    if (length < 0 || from < 0 || from + length > file.size()) {
      throw damaged();
    }
    ByteBuffer buffer = ByteBuffer.allocate(length);
    file.position(from);
    while (buffer.hasRemaining()) {
      if (file.read(buffer) < 0) {
        throw damaged();
      }
    }
    return buffer.array();
  }

  private TailraceException damaged() {
    return SortedRun.damaged(String.valueOf(run.path()));
  }
}
