package io.tailrace.proof;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.proof.oracle.Violation;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One run of the production {@link UpdateRunner}, with its own clock, storage and runner of tasks.
 */
final class VirtualProcess implements Clock, TaskRunner {
  /** Unwinds a process that has died. Whatever it tries on the way throws this again. */
  private static final class Death extends Error {
    private static final long serialVersionUID = 1L;
  }

  private record Timer(Duration at, Runnable action) {}

  final SplittableRandom random;
  final boolean ignoresLock;
  final Cancellation cancellation = new Cancellation();
  private final World world;
  private final boolean isRival;
  private final FaultyStorage storage;
  private final List<Timer> timers = new CopyOnWriteArrayList<>();
  private final Queue<Runnable> slowTasks = new ArrayDeque<>();
  private final Set<Hazard> suffered = Collections.synchronizedSet(EnumSet.noneOf(Hazard.class));

  /** When the first alarm rings, which an update sets for its cap. */
  private Duration cap;

  private boolean dead;
  private boolean inTask;

  VirtualProcess(World world, SplittableRandom random, boolean isRival, boolean ignoresLock) {
    this.world = world;
    this.random = random;
    this.isRival = isRival;
    this.ignoresLock = ignoresLock;
    this.storage = new FaultyStorage(world, this);
  }

  /** Empty if the process died. */
  Optional<UpdateReport> run(UpdateRequest request, UpdateListener listener) {
    VirtualProcess outer = world.running;
    world.running = this;
    try {
      Environment seams =
          new Environment(this, storage, () -> this, parallelism -> world.scenario.tuning());
      UpdateReport report =
          new UpdateRunner(world.pipeline, seams).run(request, listener, cancellation);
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

  /** Between tasks the user may cancel, or start a second update. */
  void mayBeDisturbed(String step, double weight) {
    if (inTask) {
      return;
    }
    if (suffers(Hazard.CANCEL, 0.008 * weight, step)) {
      cancellation.cancel();
    }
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

  /** Whether the cap has passed, though its alarm may not have rung yet. */
  boolean capIsDue() {
    return cap.compareTo(ticks()) <= 0;
  }

  void waitForCap() {
    world.time.pass(Math.max(0, cap.minus(ticks()).toMillis()));
  }

  /** Alarms ring only where the caller says, so that a seed replays. */
  void ringAlarms() {
    for (Timer timer : List.copyOf(timers)) {
      if (timer.at().compareTo(ticks()) <= 0 && timers.remove(timer)) {
        timer.action().run();
      }
    }
  }

  @Override
  public Instant now() {
    return world.time.instant();
  }

  @Override
  public Duration ticks() {
    return world.time.elapsed();
  }

  @Override
  public void sleep(Duration duration, Cancellation wake) {
    world.time.pass(duration.toMillis());
    world.capture();
    ringAlarms();
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    while (!slowTasks.isEmpty()) {
      slowTasks.remove().run();
    }
    Timer timer = new Timer(ticks().plus(delay), action);
    cap = cap == null ? timer.at() : cap;
    timers.add(timer);
    return () -> timers.remove(timer);
  }

  @Override
  public int parallelism() {
    return world.scenario.parallelism();
  }

  /** Runs the tasks one at a time, in an order that the seed chooses. */
  @Override
  public List<Outcome> runAll(List<? extends Task<?>> tasks, TaskContext driver) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, tasks.size()).boxed().toList());
    Collections.shuffle(order, new Random(random.nextLong()));
    Outcome[] outcomes = new Outcome[tasks.size()];
    for (int index : order) {
      mayBeDisturbed("between tasks", 0.2);
      inTask = true;
      outcomes[index] = Outcome.of(tasks.get(index), driver, this);
      inTask = false;
      world.time.pass(random.nextInt(60));
      ringAlarms();
    }
    return List.of(outcomes);
  }

  /** Slow tasks use up the update's patience, and end when it next sets an alarm to wait by. */
  @Override
  public CompletableFuture<List<Outcome>> start(List<? extends Task<?>> tasks, TaskContext driver) {
    Optional<Duration> patience =
        timers.stream().map(Timer::at).filter(at -> at.compareTo(cap) < 0).findFirst();
    if (patience.isEmpty() || !suffers(Hazard.SLOW_SCAN, 0.2, "")) {
      return CompletableFuture.completedFuture(runAll(tasks, driver));
    }
    List<Outcome> early = random.nextBoolean() ? runAll(tasks, driver) : null;
    CompletableFuture<List<Outcome>> outcomes = new CompletableFuture<>();
    driver
        .cancellation()
        .onCancel(
            () ->
                outcomes.complete(
                    early != null
                        ? early
                        : Collections.nCopies(tasks.size(), new Outcome.Unfinished())));
    slowTasks.add(() -> outcomes.complete(early != null ? early : runAll(tasks, driver)));
    world.time.pass(Math.max(0, patience.get().minus(ticks()).toMillis()));
    world.work(random.nextInt(3));
    ringAlarms();
    return outcomes;
  }

  @Override
  public void close() {}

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
