package io.tailrace.proof.oracle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Append-only: no row ever goes, each change comes once, and a replay gives the source. */
final class AppendRule implements Rule {
  private final Model model;
  private final BooleanSupplier changesWereLost;
  private List<Row> snapshot = List.of();
  private List<Row> changesOfLoad = List.of();

  AppendRule(Model model, BooleanSupplier changesWereLost) {
    this.model = model;
    this.changesWereLost = changesWereLost;
  }

  @Override
  public List<Row> check(Version previous, Version version, String snapshotLsn) {
    List<Row> added = added(previous, version);
    List<Row> changes = withOperation(added, "1234");
    boolean newLoad = previous == null || !previous.load().equals(version.load());
    if (newLoad) {
      snapshot = withOperation(added, "0");
    } else {
      Violation.require(changes.size() == added.size(), version + " repeats snapshot rows");
    }
    String start = snapshot.isEmpty() ? snapshotLsn : snapshot.get(0).get("_start_lsn");
    boolean rewound =
        newLoad
            && model.wasRestored()
            && previous != null
            && start.compareTo(previous.position()) < 0;
    String from = previous == null || rewound ? start : previous.position();
    boolean keyless = version.target().key().isEmpty();
    // A snapshot with no key stands in for the changes that it holds already.
    boolean mayLackAny = keyless && (newLoad || previous.settling());
    String mayLackThrough = newLoad && changesWereLost.getAsBoolean() ? start : "";
    requireChanges(version, changes, from, mayLackAny ? version.position() : mayLackThrough);
    // After a restore the LSNs repeat, so only the versions tell which rows follow the snapshot.
    changesOfLoad =
        Stream.concat(newLoad ? Stream.empty() : changesOfLoad.stream(), changes.stream()).toList();
    List<Row> log = model.wasRestored() ? changesOfLoad : withOperation(version.rows(), "1234");
    List<String> columns = model.at(version.position(), version.target()).columns();
    return new Replay(version, snapshot, inOldImages(Rows.common(columns, version.columns())))
        .currentRows(
            log.stream().filter(row -> row.get("_start_lsn").compareTo(start) > 0).toList());
  }

  /** The rows that a version adds. It may remove none. */
  static List<Row> added(Version previous, Version version) {
    if (previous == null) {
      return version.rows();
    }
    List<Row> added = Rows.minus(version.rows(), previous.rows(), previous.columns());
    Violation.require(
        added.size() + previous.rows().size() == version.rows().size(),
        version + " lacks rows of the version before");
    return added;
  }

  private void requireChanges(
      Version version, List<Row> changes, String from, String mayLackThrough) {
    String source = version.target().source();
    Map<String, List<Row>> byCommit =
        new HashMap<>(
            changes.stream().collect(Collectors.groupingBy(row -> row.get("_start_lsn"))));
    for (var commit : model.between(from, version.position()).entrySet()) {
      String lsn = commit.getKey();
      List<Row> rows = Objects.requireNonNullElse(byCommit.remove(lsn), List.of());
      if (rows.isEmpty() && lsn.compareTo(mayLackThrough) <= 0) {
        continue;
      }
      List<String> columns =
          Rows.common(model.at(lsn, version.target()).columns(), version.columns());
      List<Row> old = Model.withDefaults(withOperation(rows, "13"), columns);
      List<Row> removed = new ArrayList<>();
      List<Row> added = new ArrayList<>();
      List<Row> unchanged = new ArrayList<>();
      for (Model.Effect effect : commit.getValue().effects()) {
        if (effect.table().equals(source)) {
          Filter filter = version.target().filter();
          removed.addAll(filter.of(effect.removed()));
          added.addAll(filter.of(effect.added()));
          unchanged.addAll(filter.of(inBoth(effect.removed(), effect.added(), columns)));
        }
      }
      // A statement that shifts keys can leave a key with the row it had. CDC need not record that.
      List<Row> unrecorded = inBoth(unchanged, Rows.minus(removed, old, columns), columns);
      removed = Rows.minus(removed, unrecorded, columns);
      added = Rows.minus(added, unrecorded, columns);
      Rows.requireSame(version + ", old rows of " + lsn, old, removed, columns);
      Rows.requireSame(version + ", new rows of " + lsn, withOperation(rows, "24"), added, columns);
      rows.forEach(row -> model.requireTime(version.target().name(), lsn, row.get("_commit_ts")));
    }
    Violation.require(
        byCommit.isEmpty(), version + " adds changes from outside its range: " + byCommit.keySet());
  }

  private static List<Row> inBoth(List<Row> rows, List<Row> others, List<String> columns) {
    return Rows.minus(rows, Rows.minus(rows, others, columns), columns);
  }

  private static List<String> inOldImages(List<String> columns) {
    return columns.stream().filter(column -> !Model.hasDefault(column)).toList();
  }

  static List<Row> withOperation(List<Row> rows, String digits) {
    return rows.stream().filter(row -> digits.contains(row.get("_operation"))).toList();
  }
}
