package io.tailrace.core.spi;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.SchemaDrift;
import java.util.List;

/**
 * The reads of a source, which any process can make. Each throws {@link SchemaDrift} if the table
 * is not as the last poll described it.
 */
public interface SourceReader {

  /**
   * Cuts a read into that many equal ones: fewer if they would be under the floor, more if it must.
   */
  List<ChangeSplit> splitChanges(
      ChangeRead read, int parts, long floorRows, Cancellation cancellation);

  /**
   * Makes any number of reads in one round trip. One that fails, even for lack of memory, does so
   * alone. The answers are by index.
   */
  PerKey<Integer, ChangeRead.Result> readChanges(
      List<ChangeRead> reads, List<? extends RowSink> sinks, Cancellation cancellation);

  /**
   * The bounds of up to {@code count} equal splits at the start of a larger one. If there are
   * fewer, what follows the last is no larger than the others.
   */
  List<List<String>> splitSnapshot(
      SnapshotSource table,
      SnapshotSplit region,
      long rowsEach,
      int count,
      Cancellation cancellation);

  /** Reads a split of a table whose rows can be matched with their changes by key. */
  SnapshotRead readSnapshot(
      SnapshotSource table, SnapshotSplit split, RowSink sink, Cancellation cancellation);

  /** Reads a table with no key in one scan, and finds out by time which changes that holds. */
  SnapshotRead readKeyless(
      SnapshotSource table, boolean allowTableLock, RowSink sink, Cancellation cancellation);

  /** Whether two rows have the same values in these columns, as the source compares them. */
  boolean hasDuplicates(SnapshotSource table, List<String> columns, Cancellation cancellation);

  /** Throws if the source keeps some of the table's rows from its reads. */
  void requireAllRows(SnapshotSource table, Cancellation cancellation);
}
