package io.tailrace.core.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Sorter;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangesTest {
  private static final TableLayout LAYOUT =
      new TableLayout(
          ScdType.SCD_TYPE_1, List.of(column("k", 1), column("v", 2)), List.of(0), true, true);

  private final ColumnBatch changes = ColumnBatch.empty(Changes.types(LAYOUT.columnTypes()));

  @Test
  void onlyTheImagesOfOneKeyInOneCommitFold() {
    add(1, Changes.AFTER, 1, 10L);
    add(1, Changes.BEFORE, 2, null);
    add(1, Changes.AFTER, 2, 20L);
    add(1, Changes.BEFORE, 3, null);
    add(1, Changes.AFTER, 4, 40L);
    add(1, Changes.DELETE, 5, null);
    add(1, Changes.INSERT, 5, 50L);
    add(1, Changes.BEFORE, 6, null);
    add(2, Changes.AFTER, 6, 60L);
    add(2, Changes.BEFORE, 7, null);

    ColumnBatch folded = Changes.withUpdatesFolded(changes, LAYOUT);

    assertThat(IntStream.range(0, folded.rowCount()))
        .map(
            row ->
                "%s %s=%s"
                    .formatted(
                        folded.column(2 + Changes.OPERATION).getLong(row),
                        folded.column(0).getLong(row),
                        Values.get(folded.column(1), row)))
        .containsExactly(
            "4 1=10",
            "5 2=20",
            "3 3=null",
            "4 4=40",
            "1 5=null",
            "2 5=50",
            "3 6=null",
            "4 6=60",
            "3 7=null");
  }

  /** Statements shuffle the keys of all rows, so some keep theirs and some take each other's. */
  @Test
  void foldedChangesGiveTheSourcesRowsWhereverBatchesEnd() {
    Random random = new Random(1);
    Map<Long, Long> source = new HashMap<>();
    int foldedRows = 0;
    for (int statement = 0; statement < 400; statement++) {
      int commit = statement / 3;
      long key = random.nextInt(5);
      if (random.nextBoolean()) {
        shuffleKeys(source, commit, random);
      } else if (source.remove(key) != null) {
        add(commit, Changes.DELETE, key, null);
      } else {
        source.put(key, random.nextLong());
        add(commit, Changes.INSERT, key, source.get(key));
      }

      int cut = random.nextInt(changes.rowCount() + 1);
      List<ColumnBatch> folded =
          List.of(
              Changes.withUpdatesFolded(changes.slice(0, cut), LAYOUT),
              Changes.withUpdatesFolded(changes.slice(cut, changes.rowCount()), LAYOUT));
      foldedRows = folded.get(0).rowCount() + folded.get(1).rowCount();
      assertThat(applied(folded)).isEqualTo(source);
    }
    assertThat(foldedRows).isLessThan(changes.rowCount() - 100);
  }

  private void shuffleKeys(Map<Long, Long> source, int commit, Random random) {
    List<Long> from = new ArrayList<>(source.keySet());
    List<Long> to = new ArrayList<>(from);
    Collections.shuffle(to, random);
    for (int i = 0; i < from.size(); i++) {
      source.put(to.get(i), random.nextLong());
      add(commit, Changes.BEFORE, from.get(i), null);
      add(commit, Changes.AFTER, to.get(i), source.get(to.get(i)));
    }
  }

  private static Map<Long, Long> applied(List<ColumnBatch> batches) {
    List<ColumnBatch> sorted = new ArrayList<>();
    Sorter.sort(batches.stream().map(LAYOUT::withKeys).toList(), sorted::add);
    Map<Long, Long> rows = new HashMap<>();
    Merge.run(
        new ApplyPlan(new TableName("dbo", "t"), "dbo_t", LAYOUT, null, false),
        new Recording(Instant.EPOCH, Lsn.ZERO, true, false),
        List.of(new Merge.Input(RowKind.CHANGE, sorted.iterator())),
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            rows.put(batch.column(0).getLong(row), batch.column(1).getLong(row));
          }
        },
        Optional.empty());
    return rows;
  }

  private void add(int commit, int operation, long key, Long value) {
    changes.column(0).addLong(key);
    Values.add(changes.column(1), value);
    changes.column(2 + Changes.OPERATION).addLong(operation);
    changes.column(2 + Changes.COMMIT_LSN).addBytes(new byte[] {(byte) commit});
    changes.column(2 + Changes.COMMIT_TIME).addLong(commit);
    changes.column(2 + Changes.SEQUENCE).addNull();
    changes.column(2 + Changes.COMMAND_ID).addNull();
  }

  private static StoredColumn column(String name, int place) {
    return new StoredColumn(
        name,
        DataType.LONG,
        place,
        name,
        new SourceType("bigint", 8, 19, 0),
        place,
        false,
        StoredColumn.Status.LIVE);
  }
}
