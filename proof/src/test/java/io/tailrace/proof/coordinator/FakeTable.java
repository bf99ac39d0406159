package io.tailrace.proof.coordinator;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.Origin;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** A source table of two numbers, a key and a value, with all that ever happened to it. */
final class FakeTable {
  static final int KEYS = 24;

  /** One change row. Commits are numbered from 1, and rows through the whole table. */
  record Row(long commit, int sequence, int operation, long key, long value) {}

  final TableName name;
  final int id;
  final TableLayout layout;
  final List<Row> changes = new ArrayList<>();

  /** The commits after which its feed is a new one, as after a new capture instance. */
  final NavigableSet<Long> switches = new TreeSet<>();

  /** Changes up to this commit are purged. */
  long purgedThrough;

  private final NavigableMap<Long, NavigableMap<Long, Long>> states = new TreeMap<>();

  FakeTable(int id, ScdType mode, int rowCount) {
    this.name = new TableName("dbo", "t" + id);
    this.id = id;
    this.layout =
        new TableLayout(mode, List.of(column("k", 1), column("v", 2)), List.of(0), true, true);
    NavigableMap<Long, Long> first = new TreeMap<>();
    LongStream.range(0, rowCount).forEach(key -> first.put(key, 0L));
    states.put(0L, first);
  }

  String folder() {
    return "dbo/" + name.table();
  }

  NavigableMap<Long, Long> at(long commit) {
    return states.floorEntry(commit).getValue();
  }

  List<Row> between(long after, long through) {
    return changes.stream().filter(row -> row.commit() > after && row.commit() <= through).toList();
  }

  /** The feed from which the changes after a commit are read. */
  Origin origin(long commit) {
    return new Origin(
        ReplicationMethod.CDC,
        null,
        name.table(),
        switches.headSet(commit, true).size(),
        LocalDateTime.of(2026, 1, 1, 0, 0),
        id,
        null,
        null,
        null);
  }

  void change(long commit, int count, SplittableRandom random) {
    NavigableMap<Long, Long> rows = new TreeMap<>(at(commit));
    for (int i = 0; i < count; i++) {
      long key = random.nextInt(KEYS);
      Long old = rows.get(key);
      long value = changes.size() + 1L;
      if (old != null && random.nextInt(4) == 0) {
        add(commit, Changes.DELETE, key, rows.remove(key));
        continue;
      }
      if (old != null) {
        add(commit, Changes.BEFORE, key, old);
      }
      add(commit, old == null ? Changes.INSERT : Changes.AFTER, key, value);
      rows.put(key, value);
    }
    states.put(commit, rows);
  }

  private void add(long commit, int operation, long key, long value) {
    changes.add(new Row(commit, changes.size(), operation, key, value));
  }

  private static StoredColumn column(String name, int id) {
    return new StoredColumn(
        name,
        DataType.LONG,
        id,
        name,
        new SourceType("bigint", 8, 19, 0),
        id,
        false,
        StoredColumn.Status.LIVE);
  }
}
