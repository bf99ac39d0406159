package io.tailrace.core.spi;

import io.tailrace.core.log.ChangeCursor;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.StoredColumn;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One read of a change table, in log order.
 *
 * @param cursor where an earlier read stopped, inside the commit after {@code after}
 * @param witness a commit at or after {@code through}; while it stands, the log is the planned one
 * @param maxRows where to stop; at least 2, since an update's two rows stay together
 * @param hasCommandId false for a change table without that column, which then reads as null
 */
public record ChangeRead(
    TableName table,
    String instance,
    List<StoredColumn> columns,
    OldImages oldImages,
    List<Integer> key,
    Lsn after,
    @Nullable ChangeCursor cursor,
    Lsn through,
    Position witness,
    long maxRows,
    boolean hasCommandId)
    implements Serializable {

  /** A source yields plain values, whatever is stored. */
  public ChangeRead {
    columns = columns.stream().map(StoredColumn::plain).toList();
  }

  public ChangeRead(
      TableName table,
      String instance,
      List<StoredColumn> columns,
      OldImages oldImages,
      List<Integer> key,
      Lsn after,
      @Nullable ChangeCursor cursor,
      Lsn through,
      Position witness,
      long maxRows) {
    this(table, instance, columns, oldImages, key, after, cursor, through, witness, maxRows, true);
  }

  /** How much of deletes and before images is wanted. */
  public enum OldImages {
    /** The other columns are null. */
    KEY_ONLY,
    AS_CAPTURED,
    /** A large value that an update did not change is filled in from its after image. */
    COMPLETED
  }

  /**
   * How far a read came. It is complete if {@code after} is its {@code through}.
   *
   * @param removals how many of its rows are deletes and before images
   * @param earliestMicros the lowest commit time among its rows
   */
  public record Result(
      long rows, long removals, long earliestMicros, Lsn after, @Nullable ChangeCursor cursor)
      implements Serializable {}
}
