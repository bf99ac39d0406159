package io.tailrace.core.log;

/**
 * How many rows a source table has at some position. It is a range, since a snapshot may or may not
 * hold the changes that were made while it was read.
 */
public record RowCount(long least, long most) {

  public static RowCount of(long rows) {
    return new RowCount(rows, rows);
  }

  public boolean allows(long rows) {
    return rows >= least && rows <= most;
  }

  public RowCount after(long added, long removed) {
    return new RowCount(least + added - removed, most + added - removed);
  }

  /** After changes of which any may be counted already. */
  public RowCount afterSome(long added, long removed) {
    return new RowCount(least - removed, most + added);
  }
}
