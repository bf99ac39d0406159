package io.tailrace.proof;

import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Violation;
import io.tailrace.simulator.Fault;
import io.tailrace.simulator.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * One lake on the real disk, whose updates are killed under a live writer. The seed chooses the
 * schema and the work, and an even one mixes methods and databases. But the threads and the clock
 * are real, so no run is like another.
 */
final class KillRun implements AutoCloseable {
  private static final Set<Hazard> WORK =
      EnumSet.of(
          Hazard.INTERLEAVED_TRANSACTION,
          Hazard.ROLLBACK,
          Hazard.KEY_UPDATE,
          Hazard.CAPTURE_LAG,
          Hazard.TRUNCATE,
          Hazard.TRACKING_CLEANUP);

  private static final Pattern SNAPSHOT_STARTED =
      Pattern.compile("dbo\\.(\\w+): snapshot of \\S+ started at LSN (0x\\p{XDigit}{20})");
  private static final Pattern COMMITTED =
      Pattern.compile("dbo\\.(\\w+): .* committed as version (\\d+)\\.");

  private static final Pattern FAILED = Pattern.compile("(?m)^error|has FAILED");

  /** Longer than the second after which work is staged. */
  private static final Duration SLOW_READ = Duration.ofMillis(1100);

  /** A cursor and a full read have nothing more to do after their one round. */
  private static final Duration LONGEST_REST = Duration.ofSeconds(2);

  private final Path folder;
  private final Dice dice;
  private final SplittableRandom random;
  private final Scenario scenario;
  private final Server server;
  private final Map<Database, TrackingAdministrator> administrators = new HashMap<>();
  private final RealLake lake;
  private final List<Oracle> oracles;
  private final AtomicInteger requests = new AtomicInteger();
  private volatile long lastRequestNanos;

  private KillRun(long seed, Path folder) {
    this.folder = folder;
    dice = new Dice(seed, WORK);
    random = dice.newStream();
    scenario = Scenario.draw(dice.newStream(), seed % 2 == 0).withTableLock();
    server = new Server(scenario, dice, java.time.Clock.systemUTC(), 10);
    lake = new RealLake(folder.resolve("lake"));
    oracles =
        scenario.targets().stream()
            .map(
                target ->
                    new Oracle(
                        target, server.of(target).model, scenario.snapshotIsolation(), lake::read))
            .toList();
    for (Database database : server.databases) {
      List<Oracle> own =
          oracles.stream()
              .filter(oracle -> oracle.target().database().equals(database.name))
              .toList();
      administrators.put(database, new TrackingAdministrator(database, own, dice, () -> {}));
    }
    server.simulator.onRequest(this::countAndSlowDown);
  }

  static Tally run(long seed, int kills, Path folder) throws IOException, InterruptedException {
    try (KillRun run = new KillRun(seed, folder)) {
      for (int i = 0; i < kills; i++) {
        run.killOne();
      }
      run.finish();
      return run.dice.tally;
    }
  }

  @Override
  public void close() {
    server.close();
  }

  private void killOne() throws IOException, InterruptedException {
    requests.set(0);
    int filesBefore = lake.files().size();
    // Most of a process's life is its start and its waits, so the moment is counted in its deeds.
    boolean byFiles = random.nextInt(4) > 0;
    int deeds = random.nextInt(1, byFiles ? 12 : 20);
    try (RealProcess process = new RealProcess(pipelineFile(Duration.ofMinutes(10)))) {
      int writes = 0;
      while ((byFiles ? lake.files().size() - filesBefore : requests.get()) < deeds && !rests()) {
        if (!process.isAlive()) {
          throw new Violation("An update ended by itself:\n" + process.output(), null);
        }
        // Paced by the update, so that a slow machine does not pile up work.
        if (writes < requests.get()) {
          write();
          writes++;
        }
        Thread.sleep(requests.get() == 0 ? 50 : 2);
      }
      LockSupport.parkNanos(random.nextBoolean() ? 0 : random.nextLong(20_000_000));
      process.close();
      dice.count("kills", 1);
      check(process.output());
    }
    countRemains();
  }

  private boolean rests() {
    return requests.get() > 0 && System.nanoTime() - lastRequestNanos > LONGEST_REST.toNanos();
  }

  private void write() {
    Database database = server.any();
    database.writers.step(true);
    administrators.get(database).step(0.2);
    if (!dice.strikes(Hazard.CAPTURE_LAG, 0.4, "")) {
      database.captureAll();
    }
  }

  /** One plain update must make every table right, and a week later the remains must be gone. */
  private void finish() throws IOException, InterruptedException {
    server.simulator.onRequest(request -> Fault.none());
    server.endWriters();
    server.captureAll();
    Path file = pipelineFile(Duration.ZERO);
    try (RealProcess process = new RealProcess(file)) {
      Violation.require(process.exitStatus() == 0, "The last update failed:\n" + process.output());
      check(process.output());
    }
    lake.updateAfter(Simulation.PAUSE, PipelineFile.load(file));
    oracles.forEach(oracle -> oracle.checkNewVersions(lake::read));
    server.requireCurrent(oracles);
    oracles.forEach(oracle -> oracle.count(dice::count, scenario.snapshotIsolation()));
    Violation.require(remains().isEmpty(), "Files are left over: " + remains());
  }

  private void check(String output) {
    Violation.require(!FAILED.matcher(output).find(), "An update failed:\n" + output);
    SNAPSHOT_STARTED
        .matcher(output)
        .results()
        .forEach(event -> oracle(event.group(1)).snapshotAnnounced(event.group(2)));
    oracles.forEach(oracle -> oracle.checkNewVersions(lake::read));
    for (var event : COMMITTED.matcher(output).results().toList()) {
      Violation.require(
          Long.parseLong(event.group(2)) < oracle(event.group(1)).versionCount(),
          "A commit was reported and is not there: " + event.group());
      dice.count("reported commits found", 1);
    }
  }

  private void countRemains() {
    lake.files().stream()
        .filter(path -> path.endsWith("/work.json"))
        .findAny()
        .ifPresent(path -> dice.count("kills after which work was staged", 1));
    remains().stream()
        .filter(path -> path.startsWith("dbo/"))
        .findAny()
        .ifPresent(path -> dice.count("kills after which a table had orphaned files", 1));
  }

  /** Staged and temporary files, and those in a table's folder that no commit has named. */
  private List<String> remains() {
    return lake.files().stream()
        .filter(
            path ->
                path.contains("/staging/")
                    || path.contains("/.")
                    || oracles.stream().anyMatch(oracle -> oracle.isOrphan(path)))
        .toList();
  }

  private Fault countAndSlowDown(Request request) {
    if (!request.program().equals("tailrace")) {
      return Fault.none();
    }
    lastRequestNanos = System.nanoTime();
    boolean slow = requests.incrementAndGet() % 5 == 0;
    return slow
        ? Fault.afterRows(1, () -> LockSupport.parkNanos(SLOW_READ.toNanos()))
        : Fault.none();
  }

  private Path pipelineFile(Duration minRuntime) throws IOException {
    return Files.writeString(
        folder.resolve("pipeline.yaml"), scenario.pipelineFile(server.url(), minRuntime));
  }

  private Oracle oracle(String name) {
    return oracles.stream()
        .filter(one -> one.target().name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
