package io.tailrace.proof.oracle;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The states that a source table had in a stretch of time, to hold one version's rows against. */
final class Window {
  private final Version version;
  private final List<Model.Table> states;
  private final List<String> key;

  /** A column that the source has dropped cannot be read any more, and so is not among them. */
  private final List<String> readable;

  /** Those that all the states have. */
  private final List<String> columns;

  private final List<Set<Row>> keys;

  Window(Version version, List<Model.Table> states, Model model) {
    Violation.require(!states.isEmpty(), version + " is said to be where the source has not been");
    this.version = version;
    this.states = states;
    this.key = version.target().key();
    model.requireColumns(version, model.latest(version.target()));
    readable = Rows.common(model.latest(version.target()).columns(), version.columns());
    columns = states.stream().map(Model.Table::columns).reduce(readable, Rows::common);
    keys = states.stream().map(state -> Rows.keys(state.rows(), key)).toList();
  }

  /** Requires that the rows are exactly those of one state. */
  void requireOne(List<Row> rows, String when) {
    Model.Table match =
        states.stream()
            .filter(state -> state.rows().size() == rows.size())
            .filter(
                state ->
                    Rows.minus(rows, state.rows(), Rows.common(readable, state.columns()))
                        .isEmpty())
            .findFirst()
            .orElse(states.get(states.size() - 1));
    Rows.requireSame(version + when, rows, match.rows(), Rows.common(readable, match.columns()));
  }

  /**
   * Requires that each row is of some state, and that what all states have is there.
   *
   * @param mayBeOlder the rows that need be of none
   * @param isDue the rows and keys that must be there if all states have them
   */
  void requireBlend(List<Row> rows, Predicate<Row> mayBeOlder, Predicate<Row> isDue) {
    Predicate<Row> known = among(states.stream().flatMap(state -> state.rows().stream()).toList());
    requireNone(
        "has rows that the source has not had since",
        rows.stream().filter(known.or(mayBeOlder).negate()));
    List<Row> lasting = states.get(0).rows();
    for (Model.Table state : states) {
      lasting = Rows.minus(lasting, Rows.minus(lasting, state.rows(), columns), columns);
    }
    requireNone(
        "lacks rows that the source has had all along",
        Rows.minus(lasting, rows, columns).stream().filter(isDue));
    if (!key.isEmpty()) {
      Violation.require(Rows.keys(rows, key).size() == rows.size(), version + " has a key twice");
      requireLastingKeys(rows, isDue);
    } else if (states.size() == 1) {
      requireOne(rows, "");
    }
  }

  /** A scan of a heap can miss a key that passes from one row to another. */
  void requireLastingKeys(List<Row> rows, Predicate<Row> isDue) {
    Set<Row> held = Rows.keys(rows, key);
    requireNone(
        "lacks keys that the source has had all along",
        keys.get(0).stream()
            .filter(one -> version.target().keyIsIndexed() || states.size() == 1)
            .filter(one -> alwaysHasKey(one) && isDue.test(one) && !held.contains(one)));
  }

  Predicate<Row> among(List<Row> rows) {
    Set<Row> values = Rows.keys(rows, columns);
    return row -> values.contains(row.only(columns));
  }

  boolean everHasKey(Row row) {
    return keys.stream().anyMatch(state -> state.contains(row.only(key)));
  }

  boolean alwaysHasKey(Row row) {
    return keys.stream().allMatch(state -> state.contains(row.only(key)));
  }

  private void requireNone(String what, Stream<Row> rows) {
    List<Row> found = rows.limit(4).toList();
    if (!found.isEmpty()) {
      throw new Violation("%s %s: %s".formatted(version, what, found), null);
    }
  }
}
