package io.tailrace.proof.oracle;

import java.util.List;

/**
 * Change tracking: a version equals a state that the source had at its position. While it is
 * settling, each of its rows is of that state or of a later one.
 */
record TrackingYardstick(Model model) implements Yardstick {
  @Override
  public void check(Version version, List<Row> rows, List<Row> before) {
    if (version.settling()) {
      List<Model.Table> states =
          model.timeline.since(Timeline.version(version.position()), 0, version.target());
      new Window(version, states, model).requireBlend(rows, row -> false, row -> true);
    } else {
      requireAt(version, rows, version.claim());
    }
  }

  @Override
  public void requireAt(Version version, List<Row> rows, Claim claim) {
    List<Model.Table> states =
        model.timeline.at(Timeline.version(claim.lsn()), claim.notBefore(), version.target());
    new Window(version, states, model).requireOne(rows, " against " + claim.lsn());
  }
}
