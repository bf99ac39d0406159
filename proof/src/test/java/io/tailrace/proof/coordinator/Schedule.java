package io.tailrace.proof.coordinator;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.proof.SeededWorkers;
import io.tailrace.proof.TaskKind;
import io.tailrace.proof.oracle.Violation;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The fates of one update's tasks, and the writer that goes on meanwhile. */
class Schedule implements SeededWorkers.Fates {
  final FakeWorld world;
  final Cancellation cancellation = new Cancellation();
  boolean stopping;

  private final boolean isRival;
  private int commitsLeft;
  private boolean dead;

  /** The writer makes that many commits, at about three a second. */
  Schedule(FakeWorld world, int commits, boolean isRival) {
    this.world = world;
    this.commitsLeft = commits;
    this.isRival = isRival;
  }

  @Override
  public void started(Task<?> task, Lane lane, List<Lane> inFlight) {
    world.note(
        () ->
            "start %s %s in %s"
                .formatted(task.getClass().getSimpleName(), TaskKind.tableOf(task), lane));
    int reads = Collections.frequency(inFlight, Lane.READ);
    Violation.require(
        reads + Collections.frequency(inFlight, Lane.CONTROL)
            <= world.pipeline.connection().maxConnections(),
        "More connections are in use than allowed");
    Violation.require(
        reads + Collections.frequency(inFlight, Lane.COMPUTE) <= world.parallelism + 1,
        "More tasks compute than allowed");
  }

  @Override
  public long millisToEffect(Task<?> task) {
    return world.strikes(Trouble.SLOW_TASK, 0.04) ? slow(task) : world.random.nextInt(30);
  }

  @Override
  public long millisToResult(Task<?> task) {
    if (!isRival && world.strikes(Trouble.LOST_RESULT, 0.005)) {
      slow(task);
      return SeededWorkers.NEVER;
    }
    return world.strikes(Trouble.LATE_RESULT, 0.04) ? slow(task) : world.random.nextInt(10);
  }

  @Override
  public boolean ignoresCancel(Task<?> task) {
    return !dead && world.strikes(Trouble.IGNORED_CANCEL, 0.5);
  }

  @Override
  public Optional<Outcome> run(Task<?> task, TaskContext context) {
    TaskKind kind = TaskKind.of(task);
    world.tally.add("tasks", 1);
    world.note(
        () -> "effect of %s %s".formatted(task.getClass().getSimpleName(), TaskKind.tableOf(task)));
    disturb(kind);
    // The store itself keeps a clearing's failure from the coordinator.
    boolean fails =
        kind != TaskKind.CLEAR
            && world.strikes(
                Trouble.FAULT, kind == TaskKind.POLL || kind == TaskKind.OTHER ? 0.005 : 0.02);
    Outcome outcome = fails && world.random.nextBoolean() ? null : Outcome.of(task, context);
    if (kind == TaskKind.EXPIRE) {
      world.tally.add("expiries", 1);
      world.referee.requireReadableCut();
    }
    return Optional.of(fails ? fault(task) : outcome);
  }

  @Override
  public void meanwhile(long millis) {
    if (commitsLeft > 0 && world.random.nextInt(300) < millis) {
      commitsLeft--;
      world.work();
    }
  }

  boolean isWriting() {
    return commitsLeft > 0;
  }

  Outcome fault(Task<?> task) {
    excuseTablesOf(task);
    return new Outcome.Failed(
        new TailraceException(ErrorCode.STORAGE_FAILED, "It failed.", "Run again."));
  }

  private void disturb(TaskKind kind) {
    if (world.strikes(Trouble.CRASH, kind == TaskKind.COMMIT ? 0.03 : 0.005)) {
      dead = true;
      throw new FakeWorld.Death();
    }
    if (world.strikes(Trouble.CANCEL, 0.005)) {
      cancellation.cancel();
    }
    if (stopping) {
      return;
    }
    if (!isRival && world.strikes(Trouble.RIVAL, 0.01)) {
      world.update(new Schedule(world, 2, true), List.of(), Duration.ofSeconds(20), false);
    }
    if (kind == TaskKind.COMMIT && world.strikes(Trouble.OPTIMIZE, 0.2)) {
      world.store.optimize(world.anyTable().folder(), file -> world.random.nextBoolean());
    }
  }

  /** A table that opens late may be past the first cut by then. No other delay is an excuse. */
  private long slow(Task<?> task) {
    if (TaskKind.of(task) == TaskKind.OPEN) {
      excuseTablesOf(task);
    }
    return world.random.nextInt(200, 4000);
  }

  private void excuseTablesOf(Task<?> task) {
    Set<String> names = TaskKind.tableOf(task);
    world.source.tables.stream()
        .filter(table -> names.contains(table.name.table()))
        .forEach(world.referee::excuse);
  }
}
