package io.tailrace.core.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BacklogTest {
  @Test
  void theCutIsTheHeadWhileEveryTableFitsTheLimit() {
    assertThat(Backlog.cut(at(90), Optional.of(at(10).lsn()), List.of(backlog(10, null))))
        .isEqualTo(at(90));
  }

  @Test
  void theCutKeepsEveryTableWithinItsLimit() {
    List<Backlog> tables = List.of(backlog(10, 70), backlog(10, 40), backlog(10, null));

    assertThat(Backlog.cut(at(90), Optional.of(at(10).lsn()), tables)).isEqualTo(at(40));
  }

  @Test
  void aTableBehindTheLastCutGoesAtItsOwnLimitAndHoldsNoOtherBack() {
    Backlog behind = backlog(5, 8);

    Position cut = Backlog.cut(at(90), Optional.of(at(10).lsn()), List.of(behind, backlog(10, 60)));

    assertThat(cut).isEqualTo(at(60));
    assertThat(behind.through(cut)).contains(at(8));
  }

  @Test
  void aTableAheadOfTheCutWaitsForIt() {
    assertThat(backlog(50, null).through(at(40))).isEmpty();
  }

  @Test
  void aBoundaryOnlyEverShortensABatch() {
    assertThat(backlog(10, 40).endingAt(at(30)).limit()).contains(at(30));
    assertThat(backlog(10, 40).endingAt(at(50)).limit()).contains(at(40));
  }

  @Test
  void aWatermarkJustAfterThePositionIsNoGap() {
    assertThat(LsnRange.retained(Lsn.parse("FFFF"), Lsn.parse("10000"))).isTrue();
    assertThat(LsnRange.retained(Lsn.parse("FFFF"), Lsn.parse("10001"))).isFalse();
  }

  private static Backlog backlog(int position, Integer limit) {
    return new Backlog(
        at(position),
        1,
        Optional.of(at(position + 1)),
        Optional.ofNullable(limit).map(BacklogTest::at));
  }

  private static Position at(int number) {
    return new Position(new Lsn(0, (short) number), Instant.ofEpochSecond(number), null);
  }
}
