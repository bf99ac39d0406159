package io.tailrace.core.model;

/** How a table's changes are found, and what the engine may expect of them. */
public enum ReplicationMethod {
  CDC,
  CHANGE_TRACKING,
  CURSOR,
  FULL_TABLE;

  /**
   * Whether it gives each change with its old row and its commit. The others give a changed key's
   * present row, which may be one that the table has already.
   */
  public boolean givesEveryChange() {
    return this == CDC;
  }

  /** Whether a position is one moment of the whole database, so that its tables can form cuts. */
  public boolean hasCommonPosition() {
    return this == CDC || this == CHANGE_TRACKING;
  }

  public boolean serves(ScdType mode) {
    return mode != ScdType.APPEND_ONLY || this == CDC || this == CURSOR;
  }
}
