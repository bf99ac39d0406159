package io.tailrace.sqlserver;

import io.tailrace.core.log.LsnRange;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.ChangeSplit;
import io.tailrace.core.spi.SnapshotSplit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Cuts the changed keys of a table into ranges of equal rows. The server orders them. */
final class KeySplits {
  private KeySplits() {}

  /**
   * Splits a read.
   *
   * @param changed gives the query of the changed rows that meet a condition on the alias {@code c}
   */
  static List<ChangeSplit> of(
      ChangeRead read,
      int parts,
      long floorRows,
      BiFunction<String, SqlBatch, String> changed,
      Queries queries) {
    RowAccess.Direct table = RowAccess.of(read.extent().access()).requireDirect();
    ChunkKey key = ChunkKey.of(table.splitKey());
    LsnRange range = new LsnRange(read.after(), read.through());
    SnapshotSplit region = read.extent().keys();
    if (key.columns().isEmpty()) {
      return List.of(new ChangeSplit(range, region, Long.MAX_VALUE));
    }
    SqlBatch batch =
        SqlBatch.of(SnapshotReader.SPARE_WRITERS)
            .add(table.snapshotIsolation() ? SnapshotReader.SNAPSHOT_ISOLATION : "");
    String keys =
        key.conditionsOfBounds(region).stream()
            .map(
                condition -> "SELECT %s %s".formatted(key.names(), changed.apply(condition, batch)))
            .collect(Collectors.joining("\nUNION ALL "));
    batch
        .add(
            """
        DECLARE @rows bigint = (SELECT COUNT_BIG(*) FROM (%s) AS c);
        DECLARE @parts bigint = @rows / %s;
        IF @parts > %s SET @parts = %3$s;
        IF @parts * %s < @rows SET @parts = (@rows - 1) / %4$s + 1;
        DECLARE @each bigint = CASE WHEN @parts = 0 THEN 1 ELSE (@rows - 1) / @parts + 1 END;
        SELECT @each;
        SELECT %s FROM (SELECT %s, ROW_NUMBER() OVER (ORDER BY %6$s) AS [__$seqval] FROM (%1$s) AS c) AS c
        WHERE [__$seqval] %% @each = 0 AND [__$seqval] < @rows ORDER BY [__$seqval];"""
                .formatted(
                    keys,
                    batch.value(floorRows),
                    batch.value(parts),
                    batch.value(read.maxRows()),
                    key.asText(),
                    key.names()))
        .add(SnapshotReader.RESET);
    return queries.read(
        SqlBatch.name(table.object().name()),
        batch,
        results -> {
          long rowsEach = results.row().getLong(1);
          List<SnapshotSplit> splits = new ArrayList<>();
          List<String> after = region.after();
          for (List<String> bound :
              new LinkedHashSet<>(
                  results.list(row -> SnapshotReader.texts(row, key.columns().size())))) {
            if (!bound.equals(region.through())) {
              splits.add(new SnapshotSplit(after, bound));
              after = bound;
            }
          }
          splits.add(new SnapshotSplit(after, region.through()));
          return splits.stream()
              .map(
                  keysOf ->
                      new ChangeSplit(
                          range, keysOf, splits.size() == 1 ? Long.MAX_VALUE : rowsEach))
              .toList();
        });
  }
}
