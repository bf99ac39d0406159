package io.tailrace.engine.coordinator;

import static io.tailrace.engine.table.Samples.after;
import static io.tailrace.engine.table.Samples.at;
import static io.tailrace.engine.table.Samples.changes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.closure.Lag;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.table.Action;
import io.tailrace.engine.table.Samples;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CutTrackerTest {
  private final CutTracker cuts =
      new CutTracker(
          Optional.of(new PipelineState.Cut(at(10), Map.of("dbo/fast", 1L, "dbo/slow", 1L))));

  @Test
  void aCutWaitsForItsSlowestMemberAndKeepsTheVersionOfATableThatWentOn() {
    Table slow = after(table("slow", 1, 10), changes(10, 5, 20));
    plan(20, table("fast", 2, 20), slow);
    plan(30, table("fast", 3, 30), slow);
    assertThat(cuts.barrier()).contains(at(20));
    assertThat(cuts.versions(slow.destination())).containsExactly(1L);

    cuts.advance(List.of(table("fast", 3, 30), table("slow", 2, 20)), Samples.NOW);

    assertThat(cuts.completed())
        .contains(new PipelineState.Cut(at(20), Map.of("dbo/fast", 2L, "dbo/slow", 2L)));
    assertThat(cuts.barrier()).as("the newest batch's end").contains(at(30));
  }

  @Test
  void aTableThatIsCatchingUpHoldsNoCutUntilItsJobEndsAtOne() {
    plan(20, table("fast", 2, 20), after(table("late", 1, 2), changes(2, 5, 5)));
    assertThat(cuts.completed().orElseThrow().versions()).containsOnlyKeys("dbo/fast");

    plan(30, table("fast", 3, 30), after(table("late", 2, 5), changes(5, 5, 30)));

    assertThat(cuts.barrier()).contains(at(30));
  }

  @Test
  void aMemberThatFailsReleasesTheCutAndIsNotInIt() {
    Table slow = after(table("slow", 1, 10), changes(10, 5, 20));
    plan(20, table("fast", 2, 20), slow);
    Table failed =
        after(slow, new TableEvent.TaskFailed(Action.Kind.READ, new IllegalStateException()));

    cuts.advance(List.of(table("fast", 2, 20), failed), Samples.NOW);

    assertThat(cuts.completed()).contains(new PipelineState.Cut(at(20), Map.of("dbo/fast", 2L)));
  }

  @Test
  void aCutPastThePrimarysHeadIsOfAnotherLog() {
    plan(20, table("fast", 2, 20), after(table("slow", 1, 10), changes(10, 5, 20)));

    cuts.seePrimary(at(5));

    assertThat(cuts.completed()).isEmpty();
    assertThat(cuts.barrier()).isEmpty();
  }

  @Test
  void aTableEndsItsJobAtTheOpenCutOnlyIfThatIsAheadOfIt() {
    Backlog backlog = new Backlog(at(10), 5, Optional.of(at(11)), Optional.empty());

    assertThat(BatchPlanner.through(backlog, at(30), Optional.of(at(20)))).contains(at(20));
    assertThat(BatchPlanner.through(backlog, at(30), Optional.of(at(10)))).contains(at(30));
  }

  @Test
  void aBatchNeverEndsBeforeAPositionThatATableHasReached() {
    List<Backlog> limited =
        List.of(new Backlog(at(10), 5, Optional.of(at(11)), Optional.of(at(15))));

    assertThat(BatchPlanner.end(at(30), Stream.of(at(10)), limited)).isEqualTo(at(15));
    assertThat(BatchPlanner.end(at(30), Stream.of(at(10), at(20)), limited)).isEqualTo(at(30));
  }

  private void plan(long end, Table... tables) {
    cuts.planned(new CutTracker.BatchEnd(at(end), new Lag(Duration.ZERO, Duration.ZERO, false)));
    cuts.advance(List.of(tables), Samples.NOW);
  }

  private static Table table(String name, long version, long position) {
    return after(
        Table.opening(Samples.settings(name, TableConfiguration.DEFAULTS, false, false)),
        Samples.opened(Samples.loaded(version, position)));
  }
}
