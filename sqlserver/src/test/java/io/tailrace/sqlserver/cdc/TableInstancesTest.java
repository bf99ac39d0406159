package io.tailrace.sqlserver.cdc;

import static io.tailrace.sqlserver.cdc.Samples.commit;
import static io.tailrace.sqlserver.cdc.Samples.instance;
import static io.tailrace.sqlserver.cdc.Samples.lsn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.log.LsnRange;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableInstancesTest {
  private static final CaptureInstance OLDER = instance("dbo_t", 10);
  private static final CaptureInstance NEWER = instance("second", 20);
  private static final TableInstances BOTH = new TableInstances(List.of(NEWER, OLDER));

  @Test
  void aBatchAcrossTheSwitchReadsEachCommitOnce() {
    assertThat(BOTH.pieces(range(15, 25)))
        .containsExactly(piece(OLDER, 15, 19), piece(NEWER, 19, 25));
  }

  @Test
  void aBatchOnOneSideOfTheSwitchReadsOneInstance() {
    assertThat(BOTH.pieces(range(15, 19))).containsExactly(piece(OLDER, 15, 19));
    assertThat(BOTH.pieces(range(19, 25))).containsExactly(piece(NEWER, 19, 25));
  }

  @Test
  void anInstanceThatHasNotBegunIsNotRead() {
    TableInstances instances = new TableInstances(List.of(OLDER, Samples.withStart(NEWER, null)));
    assertThat(instances.pieces(range(15, 25))).containsExactly(piece(OLDER, 15, 25));
  }

  @Test
  void theLatestPositionIsNeverBelowTheStart() {
    assertThat(BOTH.latest(Optional.of(commit(5)))).isEqualTo(lsn(9));
    assertThat(BOTH.latest(Optional.of(commit(30)))).isEqualTo(lsn(30));
  }

  private static LsnRange range(int after, int through) {
    return new LsnRange(lsn(after), lsn(through));
  }

  private static TableInstances.Piece piece(CaptureInstance instance, int after, int through) {
    return new TableInstances.Piece(instance, range(after, through));
  }
}
