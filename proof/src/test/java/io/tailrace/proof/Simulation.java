package io.tailrace.proof;

import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.proof.oracle.Method;
import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Violation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;

/** One seed: some rounds of work and updates under faults, then calm, then the last checks. */
public final class Simulation {
  /** Enough to fail, refresh, switch an instance, backfill and settle, one after another. */
  private static final int MOST_CALM_UPDATES = 6;

  /** Without CDC an update costs more, and a long life of more tables would take many seconds. */
  private static final int MOST_LONG_LIVED_TABLES = 2;

  /** Past the seven days for which Delta keeps files by default. */
  public static final Duration PAUSE = Duration.ofDays(8);

  record Result(
      long seed,
      Set<Hazard> hazards,
      Tally tally,
      List<String> trace,
      Optional<Throwable> failure) {}

  private final World world;
  private final Dice dice;
  private final SplittableRandom random;

  private Simulation(World world) {
    this.world = world;
    this.dice = world.dice;
    this.random = dice.newStream();
  }

  static Result run(long seed) {
    return run(seed, EnumSet.allOf(Hazard.class));
  }

  static Result run(long seed, Set<Hazard> allowed) {
    Dice dice = new Dice(seed, allowed);
    Optional<Throwable> failure = Optional.empty();
    try (World world = new World(dice)) {
      new Simulation(world).run();
    } catch (IOException | RuntimeException | AssertionError thrown) {
      failure = Optional.of(thrown);
    }
    return new Result(seed, dice.enabled(), dice.tally, dice.trace(), failure);
  }

  /** The same seed with every hazard left out that it can fail without. */
  static Result shrink(Result failed) {
    Result smallest = failed;
    for (Hazard hazard : failed.hazards()) {
      Set<Hazard> fewer = new HashSet<>(smallest.hazards());
      fewer.remove(hazard);
      Result result = run(failed.seed(), fewer);
      smallest = result.failure().isPresent() ? result : smallest;
    }
    return smallest;
  }

  private void run() {
    Optional<Runnable> restore = Optional.empty();
    Database backedUp = world.server.any();
    // Where the limits let files be small, some lives are long enough for compaction and vacuum.
    Limits limits = world.scenario.limits();
    boolean livesLong =
        limits.floorRows() > 100
            && limits.fileBytes() > 10_000
            && random.nextInt(3) == 0
            && (!world.scenario.readsTables() || world.oracles.size() <= MOST_LONG_LIVED_TABLES);
    for (int round = livesLong ? 24 : random.nextInt(3, 6); round > 0; round--) {
      if (restore.isEmpty()
          && dice.rolls(Hazard.RESTORE, 0.5)
          && !dice.hasFired(Hazard.REPEATED_HOUR)) {
        restore = Optional.of(backedUp.backUp());
      } else if (restore.isPresent() && dice.strikes(Hazard.RESTORE, 0.4, "")) {
        restore.get().run();
        world.oracles.stream()
            .filter(oracle -> oracle.target().database().equals(backedUp.name))
            .forEach(Oracle::allowGap);
        world.auditor.forgetCuts(backedUp);
      }
      if (dice.strikes(Hazard.STATE_LOSS, 0.3, "")) {
        world.disk.deleteDurably(world.pipeline.stateFolder());
        world.server.databases.forEach(world.auditor::forgetCuts);
      }
      if (!dice.hasFired(Hazard.RESTORE) && dice.strikes(Hazard.FAILOVER, 0.3, "")) {
        world.server.any().failOver();
      }
      world.administrators.get(world.server.any()).migrate();
      world.otherWriter.step(1);
      world.otherWriter.vacuum();
      world.work(random.nextInt(6));
      if (dice.strikes(Hazard.LONG_PAUSE, 0.1, "")) {
        pause();
      }
      Set<String> refresh = new TreeSet<>(world.auditor.refreshesAskedFor());
      if (dice.strikes(Hazard.FULL_REFRESH, 0.25, "")) {
        refresh.add(world.scenario.nameOf(Dice.pick(random, world.scenario.tables())));
      }
      Duration shortCap = Duration.ofMillis(random.nextInt(100, 1500));
      update(
          List.copyOf(refresh),
          Optional.of(shortCap).filter(unused -> dice.rolls(Hazard.RUNTIME_CAP, 0.5)),
          dice.strikes(Hazard.CONTINUOUS, 0.25, ""));
    }
    world.server.endWriters();
    dice.calm();
    dice.note("the faults stop");
    world.network.endOutage();
    catchUp();
    if (dice.enabled().contains(Hazard.LONG_PAUSE)) {
      pause();
      catchUp();
      requireNoOrphans();
    }
    world.server.requireCurrent(world.oracles);
    dice.count("seeds with several databases", world.server.databases.size() > 1 ? 1 : 0);
    for (Oracle oracle : world.oracles) {
      requirePresentName(oracle);
      oracle.count(dice::count, world.scenario.snapshotIsolation());
    }
  }

  /** The commits stand in for the entries that a capture job writes while the database is idle. */
  private void pause() {
    world.time.pass(Duration.ofMinutes(5).toMillis());
    world.server.commitElsewhere();
    world.server.captureAll();
    world.time.pass(PAUSE.toMillis());
    world.server.commitElsewhere();
  }

  private Optional<UpdateReport> update(
      List<String> refresh, Optional<Duration> cap, boolean continuous) {
    return world.update(
        new VirtualProcess(world, random.split(), false, false),
        new UpdateRequest(
            UpdateRequest.Cause.API_CALL, List.of(), false, refresh, cap, continuous));
  }

  /**
   * The only help that the product gets is a full refresh, where its own error has asked for one.
   */
  private void catchUp() {
    for (int i = 0; i < MOST_CALM_UPDATES; i++) {
      world.time.pass(100);
      world.server.commitElsewhere();
      world.server.captureAll();
      UpdateReport report =
          update(world.auditor.refreshesAskedFor(), Optional.empty(), false).orElseThrow();
      if (report.caughtUp()
          && report.tables().stream().allMatch(table -> table.state() == TableReport.State.CURRENT)
          && world.oracles.stream().allMatch(this::readsNewestInstance)) {
        requireWholeCut(report);
        return;
      }
    }
    throw new Violation(
        "The tables are not current after " + MOST_CALM_UPDATES + " calm updates", null);
  }

  private void requireWholeCut(UpdateReport report) {
    byte[] state = world.disk.read(world.pipeline.stateFolder() + "/state.json").orElseThrow();
    Map<String, Long> versions = new TreeMap<>();
    PipelineState.parse(new String(state, StandardCharsets.UTF_8), "state.json")
        .cuts()
        .values()
        .forEach(cut -> versions.putAll(cut.versions()));
    for (TableReport table : report.tables()) {
      Violation.require(
          !Method.valueOf(table.method().name()).hasCuts()
              || Long.valueOf(table.version().orElseThrow())
                  .equals(versions.get(table.destination().folder())),
          "All tables are current, but the cuts %s lack %s".formatted(versions, table));
    }
  }

  private void requirePresentName(Oracle oracle) {
    Database database = world.server.of(oracle.target());
    String name = database.aliases.spell(SourceTable.SPARE);
    Violation.require(
        oracle.columnNames().contains(name)
            || !database
                .model
                .latest(oracle.target().source())
                .columns()
                .contains(SourceTable.SPARE),
        "%s has no column %s".formatted(oracle.target().name(), name));
  }

  /**
   * In a repeated hour the older instance can seem the newer. That is harmless if it has every
   * column.
   */
  private boolean readsNewestInstance(Oracle oracle) {
    if (oracle.target().method() != Method.CDC) {
      return true;
    }
    List<String> instances = world.server.of(oracle.target()).instances(oracle.target().source());
    return dice.hasFired(Hazard.REPEATED_HOUR)
        || oracle.captureInstance().equals(Optional.of(instances.get(instances.size() - 1)));
  }

  private void requireNoOrphans() {
    for (Oracle oracle : world.oracles) {
      List<String> orphans =
          world.disk.under(oracle.target().folder()).keySet().stream()
              .filter(oracle::isOrphan)
              .toList();
      Violation.require(orphans.isEmpty(), "Orphaned files are left after the pause: " + orphans);
    }
    Set<String> staged = world.disk.under(world.pipeline.stateFolder() + "/staging").keySet();
    Violation.require(staged.isEmpty(), "Staged files are left over: " + staged);
  }
}
