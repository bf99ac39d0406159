package io.tailrace.sqlserver.cdc;

import static io.tailrace.sqlserver.cdc.Samples.instance;
import static io.tailrace.sqlserver.cdc.Samples.lsn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Ddl;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BoundaryTest {
  private static final CaptureInstance OLDER = instance("dbo_t", 10);
  private static final CaptureInstance NEWER = instance("second", 25);
  private static final List<Ddl> HISTORY =
      List.of(new Ddl(lsn(20), " ADD a\n", false), new Ddl(lsn(30), "ADD b", false));

  @Test
  void theNextIsTheFirstChangeAfterThePosition() {
    assertThat(next(NEWER, 19, 40)).contains(new Boundary(lsn(20), "ADD a"));
    assertThat(next(NEWER, 20, 40)).contains(new Boundary(lsn(25), "capture instance second"));
    assertThat(next(NEWER, 30, 40)).isEmpty();
  }

  @Test
  void aChangeCountsOnlyOnceItIsCaptured() {
    assertThat(next(NEWER, 20, 24)).isEmpty();
    assertThat(next(NEWER, 20, 25)).isPresent();
  }

  @Test
  void anInstanceThatHasNotBegunIsNoBoundary() {
    assertThat(next(Samples.withStart(NEWER, null), 20, 40))
        .contains(new Boundary(lsn(30), "ADD b"));
  }

  private static Optional<Boundary> next(CaptureInstance successor, int position, int head) {
    return Boundary.next(
        new ActiveInstance(OLDER, Optional.of(successor)), HISTORY, lsn(position), lsn(head));
  }
}
