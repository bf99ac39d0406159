package io.tailrace.proof.oracle;

/** How a source table is read. */
public enum Method {
  CDC,
  CHANGE_TRACKING,
  /** By a rowversion, with a comparison of keys in every round. */
  CURSOR,
  FULL_TABLE;

  /** Whether its positions name states of the database, so that it has cuts. */
  public boolean hasCuts() {
    return this == CDC || this == CHANGE_TRACKING;
  }
}
