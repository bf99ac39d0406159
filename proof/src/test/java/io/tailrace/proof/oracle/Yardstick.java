package io.tailrace.proof.oracle;

import java.util.List;

/** What one method promises of a table's current rows. */
interface Yardstick {
  /**
   * Checks a new version.
   *
   * @param before the current rows of the version before it
   */
  void check(Version version, List<Row> rows, List<Row> before);

  /** Checks a version that is said to be current somewhere, perhaps past its own position. */
  void requireAt(Version version, List<Row> rows, Claim claim);
}
