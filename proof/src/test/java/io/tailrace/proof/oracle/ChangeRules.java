package io.tailrace.proof.oracle;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a table promises to those who ask it what changed. It sees each of Tailrace's versions. */
final class ChangeRules {
  static final String TYPE = "_change_type";
  private static final String SYNCED_AT = "_synced_at";

  /** The last maximum of a model that has taken every version so far. */
  private long mark = Long.MIN_VALUE;

  /** The previous version is null before the first. */
  void check(Version previous, Version version) {
    List<Row> before = previous == null ? List.of() : previous.rows();
    boolean sameColumns = previous == null || keepsItsColumns(previous, version);
    List<String> columns = sameColumns ? version.columns() : List.of(SYNCED_AT);
    if (version.feed() != null) {
      checkFeed(before, version, columns, sameColumns);
    }
    if (version.columns().contains(SYNCED_AT)) {
      checkTimes(before, version, columns, sameColumns);
    }
    if (version.columns().contains("_deleted") && sameColumns) {
      List<String> key = version.target().key();
      Violation.require(
          Rows.keys(version.rows(), key).containsAll(Rows.keys(before, key)),
          version + " has lost a key in spite of soft deletes");
      Violation.require(
          Rows.keys(version.rows(), key).size() == version.rows().size(),
          version + " has a key twice");
    }
  }

  private static void checkFeed(
      List<Row> before, Version version, List<String> columns, boolean sameColumns) {
    List<Row> old = ofType(version, "delete|update_preimage");
    List<Row> fresh = ofType(version, "insert|update_postimage");
    Violation.require(
        old.size() + fresh.size() == version.feed().size(),
        version + " has an unknown type of change");
    Rows.requireSame(
        version + ", by its feed",
        Stream.concat(before.stream(), fresh.stream()).toList(),
        Stream.concat(version.rows().stream(), old.stream()).toList(),
        columns);
    Rows.requireSame(
        version + ", the keys of its updates",
        ofType(version, "update_preimage"),
        ofType(version, "update_postimage"),
        version.target().key());
    if (sameColumns) {
      requireReal(version, old, fresh, "its feed");
    }
  }

  private void checkTimes(
      List<Row> before, Version version, List<String> columns, boolean sameColumns) {
    Map<Boolean, List<Row>> taken =
        version.rows().stream().collect(Collectors.partitioningBy(row -> time(row) > mark));
    List<Row> missed = Rows.minus(taken.get(false), before, columns);
    Violation.require(
        missed.isEmpty(), version + " has changed rows that a model would miss: " + missed);
    if (sameColumns) {
      requireReal(
          version, Rows.minus(before, taken.get(false), columns), taken.get(true), SYNCED_AT);
    }
    mark = taken.get(true).stream().mapToLong(ChangeRules::time).max().orElse(mark);
  }

  private static void requireReal(Version version, List<Row> old, List<Row> fresh, String what) {
    // A retired column counts too: a refresh empties it, which changes the stored row.
    List<String> values =
        Stream.concat(old.stream(), fresh.stream())
            .flatMap(row -> row.values().keySet().stream())
            .distinct()
            .filter(column -> !List.of(SYNCED_AT, "_start_lsn", TYPE).contains(column))
            .toList();
    Violation.require(
        Rows.minus(fresh, old, values).size() == fresh.size(),
        "%s shows by %s a change of rows that are as they were".formatted(version, what));
  }

  /**
   * A retired column that gives its name to a new one takes its values along, and a restore can
   * undo a widening.
   */
  private static boolean keepsItsColumns(Version previous, Version version) {
    return version.spelled().containsAll(previous.spelled())
        && longColumns(version).containsAll(longColumns(previous))
        && version.spelled().stream()
            .filter(name -> name.contains("__old"))
            .allMatch(previous.spelled()::contains);
  }

  private static List<String> longColumns(Version version) {
    return version
        .state()
        .at("/layout/columns")
        .valueStream()
        .filter(column -> column.at("/type/kind").asText().equals("LONG"))
        .map(column -> column.get("name").asText())
        .toList();
  }

  private static List<Row> ofType(Version version, String types) {
    return version.feed().stream().filter(row -> row.get(TYPE).matches(types)).toList();
  }

  private static long time(Row row) {
    Violation.require(row.get(SYNCED_AT) != null, "A row has no " + SYNCED_AT);
    return Long.parseLong(row.get(SYNCED_AT));
  }
}
