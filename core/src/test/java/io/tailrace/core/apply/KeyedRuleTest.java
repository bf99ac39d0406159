package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.after;
import static io.tailrace.core.apply.Rows.before;
import static io.tailrace.core.apply.Rows.commit;
import static io.tailrace.core.apply.Rows.delete;
import static io.tailrace.core.apply.Rows.insert;
import static io.tailrace.core.apply.Rows.row;
import static io.tailrace.core.apply.Rows.snapshot;
import static io.tailrace.core.apply.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.MergedTable.Keyed;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a transaction's changes find their rows, which types 1 and 2 share. */
class KeyedRuleTest {
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOT")
  void keysShiftEvenIfAKeysNewRowIsLoggedBeforeItsOldOneGoes(Keyed keyed) {
    MergedTable table = current(keyed).loaded(row(1, "a"), row(2, "b"));

    table.merge(commit(11, before(1, "a"), after(2, "a"), before(2, "b"), after(3, "b")));

    assertThat(table.rows()).containsExactly(row(2, "a"), row(3, "b"));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOT")
  void keysSwap(Keyed keyed) {
    MergedTable table = current(keyed).loaded(row(1, "a"), row(2, "b"));

    table.merge(commit(11, before(1, "a"), after(2, "a"), before(2, "b"), after(1, "b")));

    assertThat(table.rows()).containsExactly(row(1, "b"), row(2, "a"));
  }

  @ParameterizedTest
  @EnumSource(names = {"BY_DROPPABLE_INDEX", "BY_SETTING"})
  void aDuplicateThatGoesWithinItsTransactionLeavesTheOlderRow(Keyed keyed) {
    MergedTable table = current(keyed).loaded(row(1, "old"));

    table.merge(commit(11, insert(1, "passing"), delete(1, "passing")));

    assertThat(table.rows()).containsExactly(row(1, "old"));
  }

  @ParameterizedTest
  @EnumSource(names = {"BY_DROPPABLE_INDEX", "BY_SETTING"})
  void aSecondRowForAKeyThatNothingGuaranteesStopsTheTable(Keyed keyed) {
    current(keyed)
        .loaded(row(1, "a"))
        .assertRefuses(ErrorCode.KEY_NOT_UNIQUE, commit(11, insert(1, "b")));
  }

  @Test
  void aDuplicateThatOutlivesItsTransactionIsSeenEvenIfTheBatchRemovesIt() {
    current(Keyed.BY_SETTING)
        .loaded(row(1, "a"))
        .assertRefuses(
            ErrorCode.KEY_NOT_UNIQUE, commit(11, insert(1, "b")), commit(12, delete(1, "b")));
  }

  @Test
  void aDuplicateAfterTheOverlapIsNotTakenForAReplay() {
    MergedTable table = current(Keyed.BY_SETTING).scanned(10, 20);
    table.merge(snapshot(row(1, "a")), commit(20, insert(1, "a")));

    assertThat(table.rows()).containsExactly(row(1, "a"));
    table.assertRefuses(ErrorCode.KEY_NOT_UNIQUE, commit(21, insert(1, "a")));
  }

  @ParameterizedTest
  @EnumSource(names = {"SCD_TYPE_1", "SCD_TYPE_2"})
  void twoSnapshotRowsForAKeyWithNoIndexStopTheTable(ScdType mode) {
    new MergedTable(mode, Keyed.BY_SETTING)
        .scanned(10, 20)
        .assertRefuses(ErrorCode.KEY_NOT_UNIQUE, snapshot(row(1, "a"), row(1, "b")));
  }

  @Test
  void aRowThatTheScanMetTwiceIsOneRowIfAnIndexBacksItsKey() {
    MergedTable table = current(Keyed.BY_DROPPABLE_INDEX).scanned(10, 20);

    table.merge(snapshot(row(1, "a"), row(1, "b")), update(11, 1, "a", "b"));

    assertThat(table.rows()).containsExactly(row(1, "b"));
  }

  @Test
  void anUpdateOfARowThatIsNotThereShowsThatTheTableDiverged() {
    current(Keyed.BY_SETTING).assertRefuses(ErrorCode.TABLE_DIVERGED, update(11, 1, "a", "b"));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOT")
  void aDeleteFindsItsRowThoughItLacksTheTextValue(Keyed keyed) {
    MergedTable table = current(keyed).withTextValue();

    table.merge(commit(11, insert(1, "long"), insert(2, "kept"), delete(1, null)));

    assertThat(table.rows()).containsExactly(row(2, "kept"));
  }

  private static MergedTable current(Keyed keyed) {
    return new MergedTable(ScdType.SCD_TYPE_1, keyed);
  }
}
