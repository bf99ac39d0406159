package io.tailrace.proof.oracle;

import java.util.List;

/** CDC: a version that is not settling equals the source after the commit at its position. */
record LogYardstick(Model model) implements Yardstick {
  @Override
  public void check(Version version, List<Row> rows, List<Row> before) {
    if (!version.settling()) {
      requireAt(version, rows, version.claim());
    }
  }

  @Override
  public void requireAt(Version version, List<Row> rows, Claim claim) {
    model.requireEqual(
        version, rows, model.at(claim.lsn(), version.target()), " against " + claim.lsn());
  }
}
