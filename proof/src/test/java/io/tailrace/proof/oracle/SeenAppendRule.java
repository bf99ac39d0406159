package io.tailrace.proof.oracle;

import java.util.List;
import java.util.stream.Stream;

/**
 * Append-only by a rowversion: no row ever goes, each is one that the source had, and a load holds
 * none twice.
 */
final class SeenAppendRule implements Rule {
  private static final List<String> ROWVERSION = List.of("rv");

  private final Model model;
  private List<Row> sinceSnapshot = List.of();

  SeenAppendRule(Model model) {
    this.model = model;
  }

  /** It returns all rows since the last snapshot, since a cursor sees no deletes. */
  @Override
  public List<Row> check(Version previous, Version version, String snapshotLsn) {
    List<Row> added = AppendRule.added(previous, version);
    List<Model.Table> states = model.timeline.all(version.target());
    List<String> readable =
        Rows.common(version.columns(), model.latest(version.target()).columns());
    for (Row row : added) {
      if (states.stream().noneMatch(state -> state.holds(row, readable))) {
        throw new Violation(version + " has a row that the source never had: " + row, null);
      }
    }
    boolean startsAnew =
        previous == null
            || !previous.load().equals(version.load())
            || !AppendRule.withOperation(added, "0").isEmpty();
    sinceSnapshot =
        startsAnew ? added : Stream.concat(sinceSnapshot.stream(), added.stream()).toList();
    Violation.require(
        Rows.keys(sinceSnapshot, ROWVERSION).size() == sinceSnapshot.size(),
        version + " has a row twice");
    return sinceSnapshot;
  }
}
