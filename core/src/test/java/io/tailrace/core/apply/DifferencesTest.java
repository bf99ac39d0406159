package io.tailrace.core.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.ScdType;
import java.util.List;
import org.junit.jupiter.api.Test;

class DifferencesTest {
  private final MergedTable keyed =
      new MergedTable(ScdType.SCD_TYPE_1, MergedTable.Keyed.BY_CAPTURE_INDEX)
          .loaded(Rows.row(1, "a"), Rows.row(2, "b"), Rows.row(3, "c"));

  @Test
  void aSnapshotStandsForTheWholeTableAndItsChangesComeOnTop() {
    assertThat(
            keyed
                .scanned(20, 20)
                .differences(
                    Rows.snapshot(Rows.row(1, "a"), Rows.row(2, "x"), Rows.row(4, "d")),
                    Rows.update(21, 2, "x", "b")))
        .containsExactly(List.of(3, "c", -1L), List.of(4, "d", 1L));
  }

  @Test
  void rowsThatComeAgainAsTheyAreAndDeletesOfUnknownKeysAreNone() {
    Rows again = Rows.commit(11, Rows.delete(1, null), Rows.insert(1, "a"), Rows.delete(9, null));

    assertThat(keyed.differences(again, Rows.commit(12, Rows.delete(2, null), Rows.insert(2, "x"))))
        .containsExactly(List.of(2, "x", 1L));
    assertThat(keyed.merge(again)).isEqualTo(Merge.Counts.NONE);
  }

  @Test
  void withNoKeyTheCopiesAreCounted() {
    MergedTable table =
        new MergedTable(ScdType.SCD_TYPE_1, MergedTable.Keyed.NOT)
            .loaded(Rows.row(1, "a"), Rows.row(1, "a"), Rows.row(2, "b"), Rows.row(3, "c"));

    assertThat(
            table.differences(
                Rows.snapshot(
                    Rows.row(1, "a"), Rows.row(2, "b"), Rows.row(2, "b"), Rows.row(3, "c"))))
        .containsExactly(List.of(1, "a", -1L), List.of(2, "b", 1L));
  }

  @Test
  void copiesThatDifferInADroppedColumnAreWrittenAnew() {
    MergedTable table =
        new MergedTable(ScdType.SCD_TYPE_1, MergedTable.Keyed.NOT)
            .loaded(Rows.row(1, "a"), Rows.row(1, null));
    table.dropValueColumn();

    table.merge(
        new Rows(
            RowKind.REPAIR,
            table.differences(Rows.snapshot(Rows.row(1, null), Rows.row(1, null)))));

    assertThat(table.rows()).containsExactly(Rows.row(1, null), Rows.row(1, null));
  }

  @Test
  void historyIsComparedByItsOpenVersions() {
    MergedTable table =
        new MergedTable(ScdType.SCD_TYPE_2, MergedTable.Keyed.BY_CAPTURE_INDEX)
            .loaded(Rows.row(1, "a"), Rows.row(2, "b"));
    table.merge(Rows.update(11, 1, "a", "x"), Rows.commit(12, Rows.delete(2, "b")));

    assertThat(table.differences(Rows.snapshot(Rows.row(1, "x"), Rows.row(2, "b"))))
        .containsExactly(List.of(2, "b", 1L));
  }
}
