package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.commit;
import static io.tailrace.core.apply.Rows.delete;
import static io.tailrace.core.apply.Rows.insert;
import static io.tailrace.core.apply.Rows.repair;
import static io.tailrace.core.apply.Rows.row;
import static io.tailrace.core.apply.Rows.snapshot;
import static io.tailrace.core.apply.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.MergedTable.Keyed;
import io.tailrace.core.model.ScdType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CurrentRuleTest {
  private final MergedTable table = new MergedTable(ScdType.SCD_TYPE_1, Keyed.BY_CAPTURE_INDEX);

  @Test
  void endsWithTheSourcesRowsInKeyOrder() {
    table.loaded(row(4, "d"), row(2, "b"), row(3, "c"));

    Merge.Counts counts =
        table.merge(commit(11, insert(1, "a"), delete(3, "c")), update(12, 2, "b", null));

    assertThat(table.rows()).containsExactly(row(1, "a"), row(2, null), row(4, "d"));
    assertThat(counts).isEqualTo(new Merge.Counts(2, 1));
  }

  @Test
  void theLastOfAKeysChangesWinsAndCountsOnce() {
    table.loaded(row(1, "a"));

    Merge.Counts counts =
        table.merge(
            update(11, 1, "a", "b"), commit(12, delete(1, "b")), commit(13, insert(1, "c")));

    assertThat(table.rows()).containsExactly(row(1, "c"));
    assertThat(counts).isEqualTo(new Merge.Counts(1, 0));
  }

  @Test
  void aRowThatComesAndGoesLeavesNothing() {
    Merge.Counts counts = table.merge(commit(11, insert(1, "a")), commit(12, delete(1, "a")));

    assertThat(table.rows()).isEmpty();
    assertThat(counts).isEqualTo(Merge.Counts.NONE);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOT")
  void changesThatTheSnapshotHoldsAreAppliedAgainToTheSameEffect(Keyed keyed) {
    MergedTable settling = new MergedTable(ScdType.SCD_TYPE_1, keyed).scanned(10, 20);
    settling.merge(snapshot(row(1, "inserted"), row(2, "third")));

    settling.merge(
        commit(11, insert(1, "inserted"), delete(3, "gone")), update(12, 2, "first", "second"));
    settling.merge(update(13, 2, "second", "third"));

    assertThat(settling.rows()).containsExactly(row(1, "inserted"), row(2, "third"));
  }

  @Test
  void aRepairReplacesAddsAndRemovesRows() {
    table.loaded(row(1, "wrong"), row(3, "extra"), row(4, "right"));

    Merge.Counts counts = table.merge(repair(1, "a", 1), repair(2, "b", 1), repair(3, "extra", -1));

    assertThat(table.rows()).containsExactly(row(1, "a"), row(2, "b"), row(4, "right"));
    assertThat(counts).isEqualTo(new Merge.Counts(2, 1));
  }
}
