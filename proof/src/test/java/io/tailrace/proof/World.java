package io.tailrace.proof;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Violation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;

/**
 * All that surrounds the product in one simulation. Its lock keeps one thread acting at a time,
 * even when the product has walked away from a response that the server is still disturbing.
 */
final class World implements AutoCloseable {
  final Dice dice;
  final Scenario scenario;
  final VirtualTime time;
  final Disk disk;
  final Server server;
  final List<Oracle> oracles;
  final Map<Database, Administrator> administrators = new LinkedHashMap<>();
  final OtherWriter otherWriter;
  final Network network;
  final Auditor auditor = new Auditor(this);
  final PipelineSpec pipeline;

  /** The process whose turn it is, if any. */
  volatile VirtualProcess running;

  private final SplittableRandom random;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  World(Dice dice) throws IOException {
    this.dice = dice;
    random = dice.newStream();
    scenario = Scenario.draw(dice.newStream(), random.nextBoolean());
    dice.note(scenario.toString());
    time = new VirtualTime(start());
    disk = new Disk(time);
    server = new Server(scenario, dice, time, 0);
    oracles =
        scenario.targets().stream()
            .map(
                target ->
                    new Oracle(
                        target,
                        server.of(target).model,
                        scenario.snapshotIsolation(),
                        disk::readDurable))
            .toList();
    server.databases.forEach(
        database ->
            administrators.put(
                database, new Administrator(scenario, database, oracles, dice, time)));
    otherWriter = new OtherWriter(this);
    network = new Network(this);
    server.simulator.onRequest(network);
    Path file = Files.createTempFile("tailrace-proof", ".yaml");
    try {
      pipeline =
          PipelineFile.load(
              Files.writeString(file, scenario.pipelineFile(server.url(), Duration.ZERO)));
    } finally {
      Files.delete(file);
    }
  }

  /** An ordinary day, or a moment before the server's clock is set back. */
  private Instant start() {
    Instant summer = Instant.parse("2026-07-06T09:00:00Z");
    ZoneOffsetTransition autumn = scenario.zone().getRules().nextTransition(summer);
    return autumn != null && dice.strikes(Hazard.REPEATED_HOUR, 1, "")
        ? autumn.getInstant().minusMillis(10L * random.nextInt(1, 300))
        : summer;
  }

  /** The source goes on by itself. Some commits share their time with the one before. */
  synchronized void work(int steps) {
    for (int i = 0; i < steps; i++) {
      time.pass(10L * random.nextInt(4));
      for (Database database : server.databases) {
        database.writers.step(true);
        administrators.get(database).step(0.2);
      }
    }
    server.databases.forEach(this::capture);
  }

  synchronized void capture(Database database) {
    if (!dice.strikes(Hazard.CAPTURE_LAG, 0.4, "")) {
      database.captureAll();
    } else if (random.nextBoolean()) {
      database.capture(random.nextInt(1, 4));
    }
  }

  /** Runs an update and audits what it says. Empty if the process died. */
  Optional<UpdateReport> update(VirtualProcess process, UpdateRequest request) {
    dice.count("updates", 1);
    dice.note(
        "update starts: refresh %s, cap %s"
            .formatted(request.refreshTables(), request.maxRuntime()));
    Map<Database, Auditor.Start> starts = new HashMap<>();
    server.databases.forEach(
        database ->
            starts.put(
                database, new Auditor.Start(database.model.head(), database.model.timeline.now())));
    Optional<UpdateReport> report = process.run(request, auditor);
    synchronized (this) {
      report.ifPresent(ended -> auditor.ended(process, ended, starts));
    }
    return report;
  }

  /** Checks a version at the moment when it appears, before anything could mend it. */
  synchronized void committed(String path) {
    for (Oracle oracle : oracles) {
      if (path.startsWith(oracle.target().folder() + "/")) {
        try {
          dice.note(
              "  commit of %s version %s".formatted(oracle.target().name(), oracle.versionCount()));
          oracle.checkNewVersions(disk::read);
          String commit = new String(disk.read(path).orElseThrow(), StandardCharsets.UTF_8);
          dice.count("commits with a deletion vector", commit.contains("pathOrInlineDv") ? 1 : 0);
          dice.count("compactions", commit.contains("OPTIMIZE") ? 1 : 0);
          dice.note("    at " + oracle.position().orElseThrow());
        } catch (RuntimeException unreadable) {
          fail(unreadable);
          throwAnyFailure();
        }
      }
    }
  }

  /** Keeps a failure from a thread of the server, which would swallow it. */
  void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
  }

  void throwAnyFailure() {
    if (failure.get() != null) {
      throw new Violation("The simulation failed: " + failure.get(), failure.get());
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
