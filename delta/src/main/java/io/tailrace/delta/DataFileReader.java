package io.tailrace.delta;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableStore;
import io.tailrace.parquet.Leaf;
import io.tailrace.parquet.ParquetReader;
import io.tailrace.parquet.SparseKeyIndex;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the live rows of one data file, whichever program wrote it. */
public final class DataFileReader implements TableStore.FileReader {
  private final String location;
  private final SeekableByteChannel channel;
  private final ParquetReader parquet;

  private DataFileReader(String location, SeekableByteChannel channel, ParquetReader parquet) {
    this.location = location;
    this.channel = channel;
    this.parquet = parquet;
  }

  /**
   * Reads all live rows.
   *
   * @param columns places in the format's fields
   */
  public static DataFileReader open(
      Storage storage, String folder, DeltaSchema format, DataFile file, List<Integer> columns) {
    return openChosen(storage, folder, format, file, columns, notes -> allRows(file));
  }

  /** Reads only those of the given rows that are live, and decodes no page without one. */
  public static DataFileReader open(
      Storage storage,
      String folder,
      DeltaSchema format,
      DataFile file,
      List<Integer> columns,
      RowSet only) {
    return openChosen(storage, folder, format, file, columns, notes -> only.bitmap());
  }

  /**
   * Reads the live rows that may have one of these keys: a few for each key if the file was written
   * in the order of that layout, and else all.
   */
  public static DataFileReader openAround(
      Storage storage,
      String folder,
      DeltaSchema format,
      DataFile file,
      List<Integer> columns,
      String keyLayout,
      Vector sortedKeys) {
    return openChosen(
        storage,
        folder,
        format,
        file,
        columns,
        notes -> {
          String marks = notes.get(SparseKeyIndex.entry(keyLayout));
          // Another program's rewrite may carry the footer's entries over, but never the log's
          // tags.
          return marks == null || file.keys(keyLayout).isEmpty()
              ? allRows(file)
              : RoaringBitmap.and(
                  allRows(file), SparseKeyIndex.candidates(marks, sortedKeys).bitmap());
        });
  }

  private static RoaringBitmap allRows(DataFile file) {
    return RoaringBitmap.bitmapOfRange(0, file.rowCount());
  }

  private static DataFileReader openChosen(
      Storage storage,
      String folder,
      DeltaSchema format,
      DataFile file,
      List<Integer> columns,
      ParquetReader.RowChoice choice) {
    RoaringBitmap hidden = DeletionVectors.read(storage, folder, file).bitmap();
    List<Leaf> leaves = columns.stream().map(format.leaves()::get).toList();
    String path = folder + "/" + file.path();
    String location = storage.location(path);
    SeekableByteChannel channel = FileFailures.open(storage, path);
    try {
      ParquetReader parquet =
          new ParquetReader(
              channel,
              leaves,
              format.mapsColumnsById(),
              notes -> RoaringBitmap.andNot(choice.rows(notes), hidden));
      if (parquet.rowCount() != file.rowCount()) {
        throw new IOException(
            "It has %d rows, and the log says %d".formatted(parquet.rowCount(), file.rowCount()));
      }
      return new DataFileReader(location, channel, parquet);
    } catch (IOException | RuntimeException e) {
      try {
        channel.close();
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw FileFailures.explain(location, e);
    }
  }

  @Override
  public @Nullable ColumnBatch next() {
    try {
      return parquet.next();
    } catch (IOException | RuntimeException e) {
      throw FileFailures.explain(location, e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
