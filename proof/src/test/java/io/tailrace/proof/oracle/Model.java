package io.tailrace.proof.oracle;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The source as plain lists: every table after every commit. */
public final class Model {
  /** The default of every column that has one. */
  public static final int DEFAULT = 4;

  public record Table(List<String> columns, List<Row> rows) {
    /** Whether it has a row with the same values, in those of these columns that it has. */
    boolean holds(Row row, List<String> compared) {
      return rows.stream()
          .anyMatch(
              own ->
                  own.get("id").equals(row.get("id"))
                      && compared.stream()
                          .allMatch(
                              column ->
                                  !columns.contains(column)
                                      || Objects.equals(own.get(column), row.get(column))));
    }
  }

  /** What one statement did to a table. An update removes its old rows and adds its new ones. */
  public record Effect(String table, List<Row> removed, List<Row> added) {
    public List<Row> applyTo(List<Row> rows) {
      List<Row> result = new ArrayList<>(rows);
      removed.forEach(row -> Violation.require(result.remove(row), "The model lacks " + row));
      result.addAll(added);
      return result;
    }
  }

  record Commit(Map<String, Table> tables, List<Effect> effects) {}

  public final Timeline timeline;

  private final List<Commit> commits = new ArrayList<>();
  private final NavigableMap<String, Commit> byLsn = new TreeMap<>();
  private final Map<String, Instant> times = new HashMap<>();

  private boolean restored;

  /** Starts from the tables as they were before CDC was enabled. */
  public Model(Map<String, Table> tables, Timeline timeline) {
    this.timeline = timeline;
    add(new Commit(Map.copyOf(tables), List.of()));
    byLsn.put("", commits.get(0));
  }

  /**
   * Whether a column was added as NOT NULL with a default, which its name tells. CDC records null
   * for it in the old images of the rows that were there before.
   */
  public static boolean hasDefault(String column) {
    return column.startsWith("filled");
  }

  /** Old images as they would be if CDC recorded the default. */
  static List<Row> withDefaults(List<Row> rows, List<String> columns) {
    List<Row> filled = new ArrayList<>(rows);
    for (String column : columns) {
      filled.replaceAll(
          row -> hasDefault(column) && row.get(column) == null ? row.with(column, DEFAULT) : row);
    }
    return filled;
  }

  public Table latest(String table) {
    return commits.get(commits.size() - 1).tables().get(table);
  }

  /** The number that the next commit gets. */
  public int nextNumber() {
    return commits.size();
  }

  public void commit(List<Effect> effects) {
    Map<String, Table> tables = new HashMap<>(commits.get(commits.size() - 1).tables());
    for (Effect effect : effects) {
      Table table = tables.get(effect.table());
      tables.put(effect.table(), new Table(table.columns(), effect.applyTo(table.rows())));
    }
    add(new Commit(tables, List.copyOf(effects)));
  }

  /** A commit of DDL, which changes rows without change rows. */
  public void alter(String name, Table altered) {
    Map<String, Table> tables = new HashMap<>(commits.get(commits.size() - 1).tables());
    tables.put(name, altered);
    add(new Commit(tables, List.of()));
  }

  /** Capture has given a commit its LSN and its time: all that the model takes from the server. */
  public void place(int number, String lsn, Instant time) {
    byLsn.put(lsn, commits.get(number));
    times.put(lsn, time);
  }

  /** Forgets the commits from that number on, and all LSNs after the last that stays. */
  public void restore(int number, String head) {
    commits.subList(number, commits.size()).clear();
    byLsn.tailMap(head, false).clear();
    times.keySet().retainAll(byLsn.keySet());
    timeline.restore(commits.get(number - 1).tables());
    restored = true;
  }

  public boolean wasRestored() {
    return restored;
  }

  /** The LSN of the last commit that is captured; empty text before the first. */
  public String head() {
    return byLsn.lastKey();
  }

  /** The rows that a target should have now. */
  Table latest(Target target) {
    return target.filter().of(latest(target.source()));
  }

  Table at(String lsn, Target target) {
    return target.filter().of(byLsn.floorEntry(lsn).getValue().tables().get(target.source()));
  }

  /** Requires that a version has each of its source's first columns that is still there. */
  void requireColumns(Version version, Table source) {
    List<String> first = commits.get(0).tables().get(version.target().source()).columns();
    Violation.require(
        version.columns().containsAll(Rows.common(first, source.columns())),
        version + " has only the columns " + version.columns());
  }

  void requireEqual(Version version, List<Row> rows, Table source, String when) {
    requireColumns(version, source);
    Rows.requireSame(
        version + when, rows, source.rows(), Rows.common(source.columns(), version.columns()));
  }

  NavigableMap<String, Commit> between(String after, String through) {
    return byLsn.subMap(after, false, through, true);
  }

  /** Requires that microseconds since 1970 are the time of that LSN, if it is a known commit's. */
  void requireTime(String what, String lsn, String micros) {
    Instant time = times.get(lsn);
    if (time != null && Math.abs(Long.parseLong(micros) / 1000 - time.toEpochMilli()) > 1) {
      throw new Violation(
          "%s has the time %s for %s, not %s".formatted(what, micros, lsn, time), null);
    }
  }

  private void add(Commit commit) {
    commits.add(commit);
    timeline.add(commit.tables());
  }
}
