package io.tailrace.parquet;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen rows and columns of a Parquet file. A column that the file lacks is null. */
public final class ParquetReader {
  private static final int TAIL_BYTES = 8;
  private static final int BATCH_ROWS = 8192;

  private final SeekableByteChannel channel;
  private final Map<String, String> notes = new HashMap<>();
  private final List<Leaf> leaves;
  private final List<ParquetSchema.Stored> stored;

  /** For each leaf its place among the file's columns, or -1. */
  private final int[] places;

  private final long rowCount;
  private final Iterator<RowGroup> groups;
  private final PeekableIntIterator wanted;
  private final @Nullable ChunkReader[] chunks;

  /** The wanted rows of one step. */
  private final int[] rows;

  private int groupEnd;
  private ColumnBatch nextBatch;

  /** Chooses the rows to read, given the entries of the footer. */
  public interface RowChoice {
    RoaringBitmap rows(Map<String, String> notes) throws IOException;
  }

  /**
   * The caller closes the channel.
   *
   * @param byId whether columns are found by their ids, and not by their names
   */
  public ParquetReader(
      SeekableByteChannel channel, List<Leaf> leaves, boolean byId, RowChoice choice)
      throws IOException {
    FileMetaData footer = readFooter(channel);

    for (KeyValue note :
        Objects.requireNonNullElse(footer.getKey_value_metadata(), List.<KeyValue>of())) {
      notes.put(note.getKey(), note.getValue());
    }
    RoaringBitmap chosen = choice.rows(notes);
    this.channel = channel;
    this.leaves = leaves;
    this.stored = ParquetSchema.columns(footer.getSchema());
    this.rowCount = footer.getNum_rows();
    this.groups = footer.getRow_groups().iterator();
    this.wanted = chosen.getIntIterator();
    this.chunks = new ChunkReader[leaves.size()];
    this.rows = new int[Math.min(BATCH_ROWS, chosen.getCardinality())];
    List<Vector> columns = new ArrayList<>();
    for (Leaf leaf : leaves) {
      columns.add(new Vector(leaf.type(), rows.length));
    }
    columns.add(new Vector(DataType.LONG, rows.length));
    this.nextBatch = new ColumnBatch(columns);
    this.places = new int[leaves.size()];
    for (int i = 0; i < places.length; i++) {
      places[i] = placeOf(leaves.get(i), byId);
    }
  }

  public static long countRows(SeekableByteChannel channel) throws IOException {
    return readFooter(channel).getNum_rows();
  }

  public long rowCount() {
    return rowCount;
  }

  /** The leaves and then the row indexes; null at the end. */
  public @Nullable ColumnBatch next() throws IOException {
    if (!wanted.hasNext()) {
      return null;
    }
    ColumnBatch batch = nextBatch;
    Vector indexes = batch.lastColumn();
    while (wanted.hasNext() && !batch.isFull()) {
      int from = wanted.peekNext();
      int limit = Math.min(seek(from), from + BATCH_ROWS - indexes.size());
      int count = 0;
      for (; wanted.hasNext() && wanted.peekNext() < limit; count++) {
        rows[count] = wanted.next();
        indexes.addLong(rows[count]);
      }
      for (int i = 0; i < chunks.length; i++) {
        ChunkReader chunk = chunks[i];
        if (chunk == null) {
          batch.column(i).addNulls(count);
        } else {
          chunk.copy(rows, count, batch.column(i));
        }
      }
    }
    if (wanted.hasNext()) {
      nextBatch = batch.emptyLike();
    }
    return batch;
  }

  /** Returns the row before which a step from this one must end to keep the batch small. */
  private int seek(int row) throws IOException {
    while (row >= groupEnd) {
      RowGroup group = groups.next();
      int groupStart = groupEnd;
      groupEnd = Math.toIntExact(groupStart + group.getNum_rows());
      for (int i = 0; row < groupEnd && i < chunks.length; i++) {
        if (places[i] >= 0) {
          chunks[i] =
              new ChunkReader(
                  channel,
                  group.getColumns().get(places[i]).getMeta_data(),
                  stored.get(places[i]),
                  leaves.get(i).type(),
                  notes,
                  groupStart);
        }
      }
    }
    int limit = groupEnd;
    for (ChunkReader chunk : chunks) {
      if (chunk != null) {
        limit = Math.min(limit, chunk.seek(row));
      }
    }
    return limit;
  }

  private int placeOf(Leaf leaf, boolean byId) throws IOException {
    for (int place = 0; place < stored.size(); place++) {
      ParquetSchema.Stored column = stored.get(place);
      // Delta's names are case-insensitive, so another writer may spell one its own way.
      if (byId
          ? column.element().getField_id() == leaf.id()
          : String.join("\0", column.path()).equalsIgnoreCase(String.join("\0", leaf.path()))) {
        if (column.repeated()) {
          throw new IOException("The column " + leaf.name() + " is stored as a list");
        }
        return place;
      }
    }
    return -1;
  }

  private static FileMetaData readFooter(SeekableByteChannel channel) throws IOException {
    long tailAt = channel.size() - TAIL_BYTES;
    byte[] tail = new ChannelInput(channel, Math.max(0, tailAt)).readExactly(TAIL_BYTES);
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    String magic = new String(tail, Integer.BYTES, Integer.BYTES, StandardCharsets.US_ASCII);
    if (!magic.equals(ParquetWriter.MAGIC) || length < 0 || length > tailAt) {
      throw new IOException("It does not end as a Parquet file does");
    }
    return Util.readFileMetaData(
        new ByteArrayInputStream(new ChannelInput(channel, tailAt - length).readExactly(length)));
  }
}
