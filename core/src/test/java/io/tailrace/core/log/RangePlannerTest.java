package io.tailrace.core.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class RangePlannerTest {
  @Test
  void balancesByRowsNotByCommits() {
    List<Integer> commits = List.of(1, 1, 1, 1, 1, 1, 1, 1, 8);

    List<LsnRange> ranges = new RangePlanner(1).ranges(range(0, 9), tiles(commits, 2));

    assertThat(ranges).containsExactly(range(0, 8), range(8, 9));
  }

  @Test
  void aSharedBoundCutsOnceAndABoundAtTheEndDoesNotCut() {
    assertThat(new RangePlanner(1).ranges(range(0, 9), List.of(tile(5, 1), tile(5, 1), tile(9, 1))))
        .containsExactly(range(0, 5), range(5, 9));
  }

  @Test
  void anIdleTailJoinsTheRangeBeforeIt() {
    List<Tile> tiles =
        List.of(tile(2, 4), tile(4, 4), tile(6, 4), tile(8, 4), tile(10, 4), tile(11, 4));

    assertThat(new RangePlanner(10).ranges(range(0, 12), tiles))
        .containsExactly(range(0, 6), range(6, 12));
  }

  @Test
  void aShortTailJoinsEvenIfOneRangeIsLeft() {
    assertThat(
            new RangePlanner(10).ranges(range(0, 6), List.of(tile(2, 6), tile(4, 6), tile(6, 3))))
        .containsExactly(range(0, 6));
  }

  @Test
  void aBatchWithNoRowsIsOneRange() {
    assertThat(new RangePlanner(1).ranges(range(3, 9), List.of())).containsExactly(range(3, 9));
  }

  @Test
  void under100000RowsIsOneRangeAndNeedsNoTiles() {
    RangePlanner planner = new RangePlanner(RangePlanner.FLOOR_ROWS);

    assertThat(planner.worthTiling(99_999, 8)).isFalse();
    assertThat(planner.ranges(range(0, 99_999), tiles(Collections.nCopies(99_999, 1), 2)))
        .hasSize(1);
    assertThat(planner.worthTiling(100_000, 8)).isTrue();
    assertThat(planner.ranges(range(0, 100_000), tiles(Collections.nCopies(100_000, 1), 2)))
        .hasSize(2);
  }

  @Property(seed = "20261225", tries = 500)
  void rangesCoverTheBatchWithNoGapOverlapOrSplitCommit(
      @ForAll @Size(max = 60) List<@IntRange(max = 40) Integer> commits,
      @ForAll @IntRange(min = 1, max = 12) int parallelism,
      @ForAll @IntRange(min = 1, max = 90) int floor) {
    LsnRange batch = range(0, commits.size() + 1);

    List<LsnRange> ranges = new RangePlanner(floor).ranges(batch, tiles(commits, parallelism));

    assertThat(ranges).hasSizeBetween(1, parallelism);
    assertThat(ranges.get(0).after()).isEqualTo(batch.after());
    assertThat(ranges.get(ranges.size() - 1).through()).isEqualTo(batch.through());
    for (int i = 1; i < ranges.size(); i++) {
      assertThat(ranges.get(i).after()).isEqualTo(ranges.get(i - 1).through());
    }
    for (int commit = 1; commit <= commits.size(); commit++) {
      Lsn lsn = lsn(commit);
      assertThat(ranges)
          .filteredOn(r -> lsn.isAfter(r.after()) && !lsn.isAfter(r.through()))
          .hasSize(1);
    }
    if (commits.stream().mapToInt(rows -> rows).sum() < 2 * floor) {
      assertThat(ranges).hasSize(1);
    }
  }

  /** What NTILE gives for commits 1, 2, ... with these numbers of rows. */
  private static List<Tile> tiles(List<Integer> commits, int count) {
    List<Integer> rows = new ArrayList<>();
    for (int i = 0; i < commits.size(); i++) {
      rows.addAll(Collections.nCopies(commits.get(i), i + 1));
    }
    List<Tile> tiles = new ArrayList<>();
    for (int i = 0, end = 0; end < rows.size(); i++) {
      int size = rows.size() / count + (i < rows.size() % count ? 1 : 0);
      end += size;
      tiles.add(tile(rows.get(end - 1), size));
    }
    return tiles;
  }

  private static Tile tile(int bound, int rows) {
    return new Tile(lsn(bound), rows);
  }

  private static LsnRange range(int after, int through) {
    return new LsnRange(lsn(after), lsn(through));
  }

  private static Lsn lsn(int number) {
    return Lsn.parse(Integer.toHexString(number));
  }
}
