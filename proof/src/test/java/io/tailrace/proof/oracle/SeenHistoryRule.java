package io.tailrace.proof.oracle;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Type 2 without CDC: a key's versions are states that the source had, in their order, and each
 * begins where the one before has ended or later. The past is never restated.
 */
record SeenHistoryRule(Model model) implements Rule {
  private static final String START = "__START_LSN";
  private static final String END = "__END_LSN";
  private static final Comparator<Row> IN_ORDER =
      Comparator.comparingLong((Row row) -> time(row, "__START_AT"))
          .thenComparing(row -> row.get(START))
          .thenComparing(row -> row.get(END) == null);

  @Override
  public List<Row> check(Version previous, Version version, String snapshotLsn) {
    Target target = version.target();
    List<Row> old = previous == null ? List.of() : previous.rows();
    List<String> marked =
        Stream.concat(target.key().stream(), Stream.of(START, "__START_AT", "v", "note")).toList();
    List<Row> lost = Rows.minus(old, version.rows(), marked);
    Violation.require(lost.isEmpty(), version + " has lost versions: " + lost);
    Set<Row> changed = Rows.keys(Rows.minus(version.rows(), old, version.columns()), target.key());
    Map<Row, List<Row>> byKey =
        version.rows().stream()
            .filter(row -> changed.contains(row.only(target.key())))
            .sorted(IN_ORDER)
            .collect(Collectors.groupingBy(row -> row.only(target.key())));
    List<Model.Table> states = model.timeline.all(target);
    byKey
        .values()
        .forEach(
            rows -> {
              requireWellFormed(version, rows);
              requireSeen(version, rows, states);
            });
    return version.rows().stream().filter(row -> row.get("__END_AT") == null).toList();
  }

  private void requireWellFormed(Version version, List<Row> rows) {
    boolean byLsn = !model.wasRestored();
    List<String> values =
        version.columns().stream().filter(column -> !column.startsWith("_")).toList();
    Row before = null;
    for (Row row : rows) {
      String end = row.get(END);
      boolean ordered =
          (end == null) == (row.get("__END_AT") == null)
              && (!byLsn
                  || Objects.requireNonNullElse(end, row.get(START)).compareTo(version.position())
                      <= 0)
              && (end == null || lasts(row, byLsn));
      boolean follows =
          before == null
              || (before.get(END) != null
                  && time(before, "__END_AT") <= time(row, "__START_AT")
                  && (!byLsn || before.get(END).compareTo(row.get(START)) <= 0));
      if (!ordered || !follows) {
        throw new Violation(version + " has a key whose versions are out of order: " + rows, null);
      }
      if (byLsn
          && before != null
          && before.get(END).equals(row.get(START))
          && before.only(values).equals(row.only(values))) {
        throw new Violation(version + " has a version that changes nothing: " + rows, null);
      }
      before = row;
    }
  }

  private void requireSeen(Version version, List<Row> rows, List<Model.Table> states) {
    List<String> readable =
        Rows.common(version.columns(), model.latest(version.target()).columns());
    int state = 0;
    for (Row row : rows) {
      while (state < states.size() && !states.get(state).holds(row, readable)) {
        state++;
      }
      if (state == states.size()) {
        throw new Violation(
            "%s has a version that the source did not have in that order: %s of %s"
                .formatted(version, row, rows),
            null);
      }
    }
  }

  /** A truncation takes no version of change tracking, so then only the time has moved on. */
  private static boolean lasts(Row row, boolean byLsn) {
    int byTime = Long.compare(time(row, "__START_AT"), time(row, "__END_AT"));
    int byPosition = row.get(START).compareTo(row.get(END));
    return byTime <= 0 && (!byLsn || byPosition < 0 || (byPosition == 0 && byTime < 0));
  }

  private static long time(Row row, String column) {
    return Long.parseLong(row.get(column));
  }
}
