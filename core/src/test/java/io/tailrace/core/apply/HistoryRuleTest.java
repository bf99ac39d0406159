package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.after;
import static io.tailrace.core.apply.Rows.before;
import static io.tailrace.core.apply.Rows.commit;
import static io.tailrace.core.apply.Rows.commitAt;
import static io.tailrace.core.apply.Rows.delete;
import static io.tailrace.core.apply.Rows.insert;
import static io.tailrace.core.apply.Rows.lsn;
import static io.tailrace.core.apply.Rows.repair;
import static io.tailrace.core.apply.Rows.row;
import static io.tailrace.core.apply.Rows.snapshot;
import static io.tailrace.core.apply.Rows.time;
import static io.tailrace.core.apply.Rows.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.MergedTable.Keyed;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryRuleTest {
  private final MergedTable table = new MergedTable(ScdType.SCD_TYPE_2, Keyed.BY_CAPTURE_INDEX);

  @Test
  void aVersionEndsWhereTheNextStarts() {
    table.loaded(row(1, "a"));

    table.merge(commitAt(0xAB, 30, before(1, "a"), after(1, "b")));

    assertThat(table.rows())
        .containsExactlyInAnyOrder(
            List.of(1, "a", time(10), time(30), "0x0000000000000000000A", "0x000000000000000000AB"),
            Arrays.asList(1, "b", time(30), null, "0x000000000000000000AB", null));
  }

  @Test
  void eachTransactionMakesOneVersionWithItsNetEffect() {
    table.loaded(row(1, "a"));

    Merge.Counts counts =
        table.merge(
            commit(11, before(1, "a"), after(1, "b"), before(1, "b"), after(1, "c")),
            update(12, 1, "c", "d"));

    assertVersions("1 a 10..11", "1 c 11..12", "1 d 12..");
    assertThat(counts).isEqualTo(new Merge.Counts(2, 0));
  }

  @Test
  void aTransactionThatLeavesTheRowAsItWasMakesNoVersion() {
    table.loaded(row(1, "a"));

    table.merge(
        update(11, 1, "a", "a"),
        commit(12, delete(1, "a"), insert(1, "a"), insert(2, "b"), delete(2, "b")));

    assertVersions("1 a 10..");
  }

  @Test
  void aDeleteOnlyClosesTheOpenVersion() {
    table.loaded(row(1, "a"));

    assertThat(table.merge(commit(11, delete(1, "a")))).isEqualTo(new Merge.Counts(0, 1));
    assertVersions("1 a 10..11");

    table.merge(commit(13, insert(1, "a")));
    assertVersions("1 a 10..11", "1 a 13..");
  }

  @Test
  void aKeysTimesNeverDecreaseWhenTheClockStepsBack() {
    table.merge(commitAt(11, 50, insert(1, "a")), commitAt(12, 60, delete(1, "a")));

    table.merge(commitAt(13, 40, insert(1, "b"), insert(2, "other")));

    assertThat(table.rows())
        .map(row -> Arrays.asList(row.get(1), row.get(2), row.get(3)))
        .containsExactlyInAnyOrder(
            List.of("a", time(50), time(60)),
            Arrays.asList("b", time(60), null),
            Arrays.asList("other", time(40), null));
  }

  @Test
  void droppingAColumnIsNoChangeOfARow() {
    table.loaded(row(1, "a")).dropValueColumn();

    table.merge(update(11, 1, null, null));

    assertVersions("1 a 10..");
  }

  @Test
  void aKeysFirstChangeRewindsItsSnapshotRow() {
    table.scanned(10, 20).merge(snapshot(row(1, "inserted"), row(2, "third"), row(4, "still")));

    table.merge(
        commit(11, insert(1, "inserted"), delete(3, "deleted")), update(12, 2, "first", "second"));
    table.merge(update(13, 2, "second", "third"));

    assertVersions(
        "1 inserted 11..",
        "2 first 10..12",
        "2 second 12..13",
        "2 third 13..",
        "3 deleted 10..11",
        "4 still 10..");
  }

  @Test
  void aRowThatCameAndWentInOneTransactionIsNeverRewoundTo() {
    table.scanned(10, 20).merge(snapshot(row(1, "later")));

    table.merge(commit(11, insert(1, "passing"), delete(1, "passing")));
    assertVersions("1 later 10..");

    table.merge(commit(12, insert(1, "later")));
    assertVersions("1 later 12..");
  }

  @Test
  void aChangeAfterTheOverlapRewindsNothing() {
    table.scanned(10, 20).merge(snapshot(row(1, "read")), update(21, 1, null, "b"));

    assertVersions("1 read 10..21", "1 b 21..");
  }

  @Test
  void aRewindKeepsTheTextValueThatWasRead() {
    table.withTextValue().scanned(10, 20).merge(snapshot(row(1, "read")));

    table.merge(update(11, 1, null, "new"));

    assertVersions("1 read 10..11", "1 new 11..");
  }

  @Test
  void aFullRefreshKeepsHistoryAndVersionsOnlyWhatDiffers() {
    table.loaded(row(1, "same"), row(2, "old"), row(3, "gone"));

    table.scanned(30, 30).merge(snapshot(row(1, "same"), row(2, "new"), row(4, "added")));

    assertVersions("1 same 10..", "2 old 10..30", "2 new 30..", "3 gone 10..30", "4 added 30..");
  }

  @Test
  void aRewindOpensAgainTheVersionThatARefreshEndedTooEarly() {
    table.loaded(row(1, "a"), row(2, "a"));
    table.scanned(30, 40).merge(snapshot(row(1, "b")));

    table.merge(update(31, 1, "a", "b"), commit(32, delete(2, "a")));

    assertVersions("1 a 10..31", "1 b 31..", "2 a 10..32");
  }

  @Test
  void afterARestoreVersionsWithLaterLsnsDoNotPreventARewind() {
    table.loaded(row(1, "a")).merge(update(90, 1, "a", "lost"));
    table
        .scanned(new Overlap(new Position(lsn(20), time(100), null), time(110), null))
        .merge(snapshot(row(1, "b")));

    table.merge(commitAt(21, 105, before(1, "a"), after(1, "b")));

    assertVersions("1 a 10..90", "1 lost 90..20", "1 a 20..21", "1 b 21..");
  }

  @Test
  void aRepairClosesTheWrongVersionAndOpensTheRightOneAtThePosition() {
    table.loaded(row(1, "wrong"), row(3, "extra"));

    table
        .scanned(30, 30)
        .merge(repair(1, "right", 1), repair(2, "missed", 1), repair(3, "extra", -1));

    assertVersions("1 wrong 10..30", "1 right 30..", "2 missed 30..", "3 extra 10..30");
  }

  @Test
  void aRepairReplacesAVersionThatStartsJustAtThePosition() {
    table.loaded(row(1, "a")).merge(update(30, 1, "a", "wrong"));

    table.scanned(30, 30).merge(repair(1, "right", 1));

    assertVersions("1 a 10..30", "1 right 30..");
  }

  @Test
  void aChangeThatARepairShowedEarlyGetsItsTrueTime() {
    table.loaded(row(1, "a"));
    table.scanned(30, 40).merge(repair(1, "b", 1));

    table.merge(update(35, 1, "a", "b"));

    assertVersions("1 a 10..35", "1 b 35..");
  }

  @Test
  void aKeyThatChangedSinceItsSnapshotIsNotRepairedWhileTheTableSettles() {
    table.scanned(10, 20).merge(snapshot(row(1, "a")), update(11, 1, "a", "b"));

    table.assertRefuses(ErrorCode.REPAIR_REFUSED, repair(1, "c", 1));
  }

  private void assertVersions(String... expected) {
    assertThat(Versions.of(table)).containsExactlyInAnyOrder(expected);
  }
}
