package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.after;
import static io.tailrace.core.apply.Rows.before;
import static io.tailrace.core.apply.Rows.commit;
import static io.tailrace.core.apply.Rows.commitAt;
import static io.tailrace.core.apply.Rows.delete;
import static io.tailrace.core.apply.Rows.insert;
import static io.tailrace.core.apply.Rows.position;
import static io.tailrace.core.apply.Rows.repair;
import static io.tailrace.core.apply.Rows.row;
import static io.tailrace.core.apply.Rows.snapshot;
import static io.tailrace.core.apply.Rows.time;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tailrace.core.apply.MergedTable.Keyed;
import io.tailrace.core.model.ScdType;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class AppendRuleTest {
  private final MergedTable table = new MergedTable(ScdType.APPEND_ONLY, Keyed.BY_CAPTURE_INDEX);

  @Test
  void aSnapshotRowHasTheSnapshotsPlaceAndNoSequence() {
    table.scanned(10, 20).merge(snapshot(row(1, "a")));

    assertThat(table.rows())
        .containsExactly(
            Arrays.asList(1, "a", "dbo_t", "0x0000000000000000000A", null, 0, null, time(10)));
  }

  @Test
  void aChangeRowHasItsPlaceInTheLog() {
    table.merge(commitAt(0xAB, 30, before(1, "a"), after(1, "b")));

    assertThat(table.rows())
        .containsExactly(
            List.of(
                1,
                "a",
                "dbo_t",
                "0x000000000000000000AB",
                "0x00000000000000000001",
                3,
                1,
                time(30)),
            List.of(
                1,
                "b",
                "dbo_t",
                "0x000000000000000000AB",
                "0x00000000000000000002",
                4,
                2,
                time(30)));
  }

  @Test
  void everyRowIsKeptOnceInLogOrder() {
    table.loaded(row(2, "a"));

    Merge.Counts counts =
        table.merge(commit(11, delete(2, "a"), insert(1, "b")), commit(12, delete(1, "b")));

    assertThat(operations(table)).containsExactly("0: 2 a", "1: 2 a", "2: 1 b", "1: 1 b");
    assertThat(counts).isEqualTo(new Merge.Counts(3, 0));
  }

  @Test
  void aChangeThatTheSnapshotHoldsIsKeptBesideItsRow() {
    table.scanned(10, 20).merge(snapshot(row(1, "a")), commit(11, insert(1, "a")));

    assertThat(operations(table)).containsExactly("0: 1 a", "2: 1 a");
  }

  @Test
  void aFullRefreshAppendsANewSnapshot() {
    table.loaded(row(1, "a"));

    table.scanned(30, 30).merge(snapshot(row(1, "a")));

    assertThat(table.rows())
        .map(row -> row.get(3))
        .containsExactly("0x0000000000000000000A", "0x0000000000000000001E");
  }

  @Test
  void withNoKeyAChangeThatTheSnapshotHoldsIsLeftOut() {
    MergedTable keyless =
        new MergedTable(ScdType.APPEND_ONLY, Keyed.NOT)
            .scanned(new Overlap(position(10), time(15), time(15)));

    keyless.merge(
        snapshot(row(1, "held")), commit(15, insert(1, "held")), commit(16, insert(1, "later")));

    assertThat(operations(keyless)).containsExactly("0: 1 held", "2: 1 later");
  }

  @Test
  void withNoKeyAChangeFromBeforeARefreshStaysInTheLog() {
    MergedTable keyless =
        new MergedTable(ScdType.APPEND_ONLY, Keyed.NOT)
            .scanned(new Overlap(position(10), time(15), time(15)));

    keyless.merge(snapshot(row(1, "a")), commit(10, insert(1, "a")));

    assertThat(operations(keyless)).containsExactlyInAnyOrder("2: 1 a", "0: 1 a");
  }

  @Test
  void aLogIsNeverRepaired() {
    assertThatIllegalStateException().isThrownBy(() -> table.merge(repair(1, "a", 1)));
  }

  private static List<String> operations(MergedTable log) {
    return log.rows().stream()
        .map(row -> "%s: %s %s".formatted(row.get(5), row.get(0), row.get(1)))
        .toList();
  }
}
