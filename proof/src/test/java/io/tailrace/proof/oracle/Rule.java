package io.tailrace.proof.oracle;

import java.util.List;

/** What one table mode promises. It sees each version of one table, in order. */
interface Rule {
  /**
   * Checks what the mode promises beyond its current rows, and returns those.
   *
   * @param previous null before the first version
   * @param snapshotLsn where the version's load began
   */
  List<Row> check(Version previous, Version version, String snapshotLsn);
}
