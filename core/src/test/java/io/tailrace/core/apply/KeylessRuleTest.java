package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.commit;
import static io.tailrace.core.apply.Rows.delete;
import static io.tailrace.core.apply.Rows.insert;
import static io.tailrace.core.apply.Rows.position;
import static io.tailrace.core.apply.Rows.repair;
import static io.tailrace.core.apply.Rows.row;
import static io.tailrace.core.apply.Rows.snapshot;
import static io.tailrace.core.apply.Rows.time;
import static io.tailrace.core.apply.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.MergedTable.Keyed;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import org.junit.jupiter.api.Test;

class KeylessRuleTest {
  private final MergedTable table = new MergedTable(ScdType.SCD_TYPE_1, Keyed.NOT);

  @Test
  void identicalRowsAreCountedExactly() {
    table.loaded(row(1, "a"), row(1, "a"), row(1, "a"), row(2, null));

    Merge.Counts counts = table.merge(commit(11, delete(1, "a"), insert(2, null), insert(2, null)));

    assertThat(table.rows())
        .containsExactlyInAnyOrder(
            row(1, "a"), row(1, "a"), row(2, null), row(2, null), row(2, null));
    assertThat(counts).isEqualTo(new Merge.Counts(2, 1));
  }

  @Test
  void anUpdateChangesOneOfTheCopies() {
    table.loaded(row(1, "a"), row(1, "a"));

    table.merge(update(11, 1, "a", "b"));

    assertThat(table.rows()).containsExactlyInAnyOrder(row(1, "a"), row(1, "b"));
  }

  @Test
  void rowsThatDifferInCaseOrAsNullAndEmptyAreNotCopies() {
    table.loaded(row(1, "a"), row(1, "A"), row(1, ""), row(1, null));

    table.merge(commit(11, delete(1, "A"), delete(1, null)));

    assertThat(table.rows()).containsExactlyInAnyOrder(row(1, "a"), row(1, ""));
  }

  @Test
  void removingMoreCopiesThanThereAreShowsThatTheTableDiverged() {
    table
        .loaded(row(1, "a"))
        .assertRefuses(ErrorCode.TABLE_DIVERGED, commit(11, delete(1, "a"), delete(1, "a")));
  }

  @Test
  void aDeleteFindsARowThatStillHasAValueInADroppedColumn() {
    table.loaded(row(1, "a"), row(2, "b"), row(2, "c")).dropValueColumn();

    table.merge(commit(11, delete(1, null), insert(2, null)));

    assertThat(table.rows()).containsExactlyInAnyOrder(row(2, "b"), row(2, "c"), row(2, null));
  }

  @Test
  void changesUpToTheFenceAreInTheSnapshotAndLaterOnesAreNot() {
    table.scanned(new Overlap(position(10), time(15), time(15)));

    table.merge(snapshot(row(1, "a")), commit(14, delete(2, "b")));
    table.merge(commit(15, insert(1, "a")), commit(16, insert(1, "a")));

    assertThat(table.rows()).containsExactly(row(1, "a"), row(1, "a"));
  }

  @Test
  void aChangeDuringAScanWithNoFenceStopsTheTable() {
    table
        .scanned(new Overlap(position(10), time(20), time(15)))
        .assertRefuses(
            ErrorCode.SNAPSHOT_NOT_EXACT, snapshot(row(1, "a")), commit(16, insert(1, "a")));
  }

  @Test
  void aRepairAddsAndRemovesSoManyCopies() {
    table.loaded(row(1, "a"), row(1, "a"), row(1, "a"));

    Merge.Counts counts = table.merge(repair(1, "a", -2), repair(2, "b", 3));

    assertThat(table.rows())
        .containsExactlyInAnyOrder(row(1, "a"), row(2, "b"), row(2, "b"), row(2, "b"));
    assertThat(counts).isEqualTo(new Merge.Counts(3, 2));
  }
}
