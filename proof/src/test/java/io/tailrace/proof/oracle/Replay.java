package io.tailrace.proof.oracle;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the current rows of an append-only table, by the steps that docs/table-modes.md gives.
 *
 * @param columns those by which rows are told apart
 */
record Replay(Version version, List<Row> snapshot, List<String> columns) {
  private static final Comparator<Row> LOG_ORDER =
      Comparator.comparing((Row row) -> row.get("_start_lsn"))
          .thenComparingInt(row -> row.number("_command_id"))
          .thenComparing(row -> row.get("_seqval"))
          .thenComparingInt(row -> row.number("_operation"));

  List<Row> currentRows(List<Row> changes) {
    List<Row> log = changes.stream().sorted(LOG_ORDER).toList();
    Target target = version.target();
    return target.key().isEmpty() || target.keyIsIndexed()
        ? replayInOrder(log, target.key().isEmpty() ? columns : target.key())
        : replayByCommit(target, log);
  }

  private List<Row> replayInOrder(List<Row> log, List<String> identity) {
    boolean keyless = version.target().key().isEmpty();
    Map<Row, Deque<Row>> rows = new HashMap<>();
    for (Row row : Stream.concat(snapshot.stream(), log.stream()).toList()) {
      Deque<Row> same = rows.computeIfAbsent(row.only(identity), unused -> new ArrayDeque<>());
      boolean removes = "13".contains(row.get("_operation"));
      if ((removes || !keyless) && same.poll() == null && keyless && !version.settling()) {
        throw new Violation(version + " removes a row that it never had: " + row, null);
      }
      if (!removes) {
        same.add(row);
      }
    }
    return rows.values().stream().flatMap(Deque::stream).toList();
  }

  private List<Row> replayByCommit(Target target, List<Row> log) {
    Map<Row, Row> rows = new HashMap<>();
    snapshot.forEach(row -> rows.put(row.only(target.key()), row));
    log.stream()
        .collect(
            Collectors.groupingBy(
                row -> Map.entry(row.get("_start_lsn"), row.only(target.key())),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach(
            (group, changes) ->
                rows.compute(group.getValue(), (key, row) -> afterCommit(row, changes)));
    return List.copyOf(rows.values());
  }

  /** A key that no index backs can get its new row before it loses its old one. */
  private Row afterCommit(Row before, List<Row> changes) {
    List<Row> added = AppendRule.withOperation(changes, "24");
    List<Row> removed = AppendRule.withOperation(changes, "13");
    List<Row> left = Rows.minus(added, removed, columns);
    Violation.require(left.size() <= 1, "One commit leaves two rows for a key: " + left);
    if (left.isEmpty()) {
      return added.size() == removed.size() ? before : null;
    }
    return left.get(0);
  }
}
