package io.tailrace.proof;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.task.SnapshotTasks;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.proof.oracle.Violation;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * One run of the production {@link UpdateRunner}, with its own storage and its own tasks' fates.
 */
final class VirtualProcess implements SeededWorkers.Fates {
  /** Unwinds a process that has died. Whatever it tries on the way throws this again. */
  private static final class Death extends Error {
    private static final long serialVersionUID = 1L;
  }

  final SplittableRandom random;
  final boolean ignoresLock;
  final Cancellation cancellation = new Cancellation();
  private final World world;
  private final boolean isRival;
  private final FaultyStorage storage;
  private final SeededWorkers workers;
  private final Set<Hazard> suffered = Collections.synchronizedSet(EnumSet.noneOf(Hazard.class));

  private boolean dead;

  /** The task that is taking effect, if any, and what ends it. */
  private volatile Task<?> task;

  private volatile Cancellation ofTask;

  VirtualProcess(World world, SplittableRandom random, boolean isRival, boolean ignoresLock) {
    this.world = world;
    this.random = random;
    this.isRival = isRival;
    this.ignoresLock = ignoresLock;
    this.storage = new FaultyStorage(world, this);
    this.workers = new SeededWorkers(world.time, world.scenario.parallelism(), this);
  }

  /** Empty if the process died. */
  Optional<UpdateReport> run(UpdateRequest request, UpdateListener listener) {
    VirtualProcess outer = world.running;
    world.running = this;
    try {
      if (request.continuous()) {
        workers.after(Duration.ofMillis(random.nextInt(500, 5000)), cancellation::cancel);
      }
      Environment environment =
          new Environment(
              suffers(Hazard.CLIENT_CLOCK_BEHIND, 0.3, "")
                  ? new LateClock(workers, Duration.ofMinutes(random.nextInt(1, 120)))
                  : workers,
              storage,
              () -> workers,
              parallelism -> world.scenario.limits());
      UpdateReport report =
          new UpdateRunner(world.pipeline, environment).run(request, listener, cancellation);
      return dead ? Optional.empty() : Optional.of(report);
    } catch (Death death) {
      return Optional.empty();
    } finally {
      world.running = outer;
      storage.releaseLocks();
      world.throwAnyFailure();
    }
  }

  boolean suffers(Hazard hazard, double chance, String where) {
    boolean strikes = world.dice.strikes(hazard, chance, where);
    if (strikes) {
      suffered.add(hazard);
    }
    return strikes;
  }

  boolean hasSuffered(Hazard... hazards) {
    return Stream.of(hazards).anyMatch(suffered::contains);
  }

  void requireAlive() {
    if (dead) {
      throw new Death();
    }
  }

  void mayDie(String step, double weight) {
    requireAlive();
    boolean powerCut = !isRival && suffers(Hazard.POWER_CUT, 0.008 * weight, step);
    if (powerCut || suffers(Hazard.CRASH, 0.008 * weight, step)) {
      world.dice.count("deaths " + step, 1);
      dead = true;
      if (powerCut) {
        world.disk.cutPower(random);
      }
      throw new Death();
    }
  }

  /** While no rows are on their way, the user may cancel, or start a second update. */
  void mayBeDisturbed(String step, double weight) {
    if (EnumSet.of(TaskKind.CHANGES, TaskKind.SNAPSHOT, TaskKind.MERGE).contains(kind())) {
      return;
    }
    if (suffers(Hazard.CANCEL, 0.008 * weight, step)) {
      cancellation.cancel();
    }
    world.otherWriter.step(0.05 * weight);
    if (isRival || !storage.holdsLock()) {
      return;
    }
    UpdateRequest request = UpdateRequest.of(UpdateRequest.Cause.API_CALL);
    if (suffers(Hazard.SECOND_UPDATE, 0.01 * weight, step)) {
      requireRefused(new VirtualProcess(world, random.split(), true, false), request);
    }
    if (suffers(Hazard.LOST_LOCK, 0.015 * weight, step)) {
      world.work(2);
      world.update(new VirtualProcess(world, random.split(), true, true), request);
    }
  }

  TaskKind kind() {
    Task<?> running = task;
    return running == null ? TaskKind.OTHER : TaskKind.of(running);
  }

  /** Whether the running task's requests wait for open transactions. */
  boolean meetsLocks() {
    return meetsLocks(task);
  }

  /** Ends the running task's request. To the coordinator, the task hangs until it is cancelled. */
  void hang() {
    ofTask.cancel();
  }

  @Override
  public long millisToEffect(Task<?> started) {
    return suffers(
            Hazard.SLOW_TASK,
            TaskKind.of(started) == TaskKind.SNAPSHOT ? 0.2 : 0.02,
            TaskKind.of(started).name())
        ? random.nextInt(200, 1500)
        : random.nextInt(30);
  }

  @Override
  public long millisToResult(Task<?> ended) {
    String kind = TaskKind.of(ended).name();
    if (!isRival && suffers(Hazard.LOST_RESULT, 0.003, kind)) {
      return SeededWorkers.NEVER;
    }
    return suffers(Hazard.LATE_RESULT, 0.02, kind) ? random.nextInt(200, 1500) : random.nextInt(10);
  }

  @Override
  public boolean ignoresCancel(Task<?> cancelled) {
    return !dead && suffers(Hazard.IGNORED_CANCEL, 0.4, TaskKind.of(cancelled).name());
  }

  @Override
  public long millisBlocked(Task<?> due) {
    return meetsLocks(due) && world.server.hasOpenWriters() && suffers(Hazard.LOCK_WAIT, 0.8, "")
        ? random.nextInt(100, 600)
        : 0;
  }

  @Override
  public Optional<Outcome> run(Task<?> due, TaskContext context) {
    requireAlive();
    mayBeDisturbed("between tasks", 0.1);
    task = due;
    ofTask = context.cancellation();
    Outcome outcome = Outcome.of(due, context);
    synchronized (world) {
      task = null;
      world.dice.count("tasks", 1);
      return Optional.of(outcome).filter(unused -> !context.cancellation().isCancelled());
    }
  }

  @Override
  public void meanwhile(long millis) {
    if (millis >= 100) {
      world.work(world.dice.rolls(Hazard.LIVE_WRITER, 0.2) ? 1 : 0);
    }
  }

  private boolean meetsLocks(Task<?> reader) {
    if (reader instanceof SnapshotTasks.Read read && !read.layout().hasKey()) {
      return true;
    }
    TaskKind kind = reader == null ? TaskKind.OTHER : TaskKind.of(reader);
    if (world.scenario.readsTables()
        && !world.scenario.snapshotIsolation()
        && (kind == TaskKind.POLL || kind == TaskKind.CHANGES)) {
      return true;
    }
    return kind == TaskKind.POLL
        ? world.scenario.managesInstances()
        : kind == TaskKind.SNAPSHOT && !world.scenario.snapshotIsolation();
  }

  private void requireRefused(VirtualProcess second, UpdateRequest request) {
    try {
      Optional<UpdateReport> report = second.run(request, UpdateListener.NONE);
      Violation.require(
          report.map(ended -> ended.tables().isEmpty()).orElse(true),
          "A second update ran beside the first");
    } catch (TailraceException | UncheckedIOException refused) {
      ErrorCode code = TailraceException.of(refused).code();
      Violation.require(
          code == ErrorCode.UPDATE_RUNNING
              || second.hasSuffered(Hazard.DISK_ERROR, Hazard.DISK_FULL, Hazard.UNKNOWN_COMMIT),
          "A second update failed with " + code);
    }
  }
}
