package io.tailrace.proof.oracle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Type 2: the table as of any commit is the source after that commit, with no needless version. */
final class HistoryRule implements Rule {
  /** The commits that one load has vouched for, and the columns that it had. */
  private record Stretch(String from, String through, List<String> columns) {}

  private final Model model;
  private final Map<String, Stretch> stretches = new LinkedHashMap<>();

  HistoryRule(Model model) {
    this.model = model;
  }

  @Override
  public List<Row> check(Version previous, Version version, String snapshotLsn) {
    version.rows().forEach(row -> requireMarks(version, row));
    // After a restore one LSN can name two commits, so only the current rows can be checked.
    if (!version.settling() && !model.wasRestored()) {
      stretches.put(
          version.load(), new Stretch(snapshotLsn, version.position(), version.columns()));
      stretches.forEach((load, stretch) -> check(version, stretch, load.equals(version.load())));
    }
    return version.rows().stream().filter(row -> row.get("__END_AT") == null).toList();
  }

  private void check(Version version, Stretch stretch, boolean latest) {
    Target source = version.target();
    List<String> lsns = new ArrayList<>(List.of(stretch.from()));
    lsns.addAll(model.between(stretch.from(), stretch.through()).keySet());
    if (!latest) {
      // The next snapshot may stand at that very LSN, and restate the rows there.
      lsns.removeIf(stretch.through()::equals);
    }
    Model.Table checked = null;
    Set<String> marks = new HashSet<>();
    version
        .rows()
        .forEach(row -> Collections.addAll(marks, row.get("__START_LSN"), row.get("__END_LSN")));
    for (String lsn : lsns) {
      Model.Table expected = model.at(lsn, source);
      if (expected.equals(checked) && !marks.contains(lsn)) {
        continue;
      }
      // A column that the source has dropped cannot be read for a snapshot any more.
      List<String> columns =
          Rows.common(
              Rows.common(expected.columns(), stretch.columns()), model.latest(source).columns());
      Rows.requireSame(
          version + " as of " + lsn,
          Model.withDefaults(asOf(version, lsn), columns),
          expected.rows(),
          columns);
      if (checked != null && checked.columns().equals(expected.columns())) {
        int started =
            (int) version.rows().stream().filter(row -> row.get("__START_LSN").equals(lsn)).count();
        int changed = Rows.minus(expected.rows(), checked.rows(), expected.columns()).size();
        Violation.require(
            started <= changed,
            "%s starts %s versions at %s, where %s rows changed"
                .formatted(version, started, lsn, changed));
      }
      checked = expected;
    }
  }

  private void requireMarks(Version version, Row row) {
    String what = version.target().name() + " version " + version.number();
    boolean byLsn = !model.wasRestored();
    if (byLsn) {
      model.requireTime(what, row.get("__START_LSN"), row.get("__START_AT"));
    }
    String end = row.get("__END_LSN");
    boolean ordered = (end == null) == (row.get("__END_AT") == null);
    if (ordered && end != null) {
      if (byLsn) {
        model.requireTime(what, end, row.get("__END_AT"));
      }
      ordered =
          (!byLsn || row.get("__START_LSN").compareTo(end) < 0)
              && Long.parseLong(row.get("__START_AT")) <= Long.parseLong(row.get("__END_AT"));
    }
    if (!ordered) {
      throw new Violation(version + " has a row that does not end after its start: " + row, null);
    }
  }

  private static List<Row> asOf(Version version, String lsn) {
    return version.rows().stream()
        .filter(row -> row.get("__START_LSN").compareTo(lsn) <= 0)
        .filter(row -> row.get("__END_LSN") == null || row.get("__END_LSN").compareTo(lsn) > 0)
        .toList();
  }
}
