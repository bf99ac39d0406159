package io.tailrace.proof;

import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Target;
import io.tailrace.simulator.Simulator;
import io.tailrace.simulator.endpoint.Variation;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** The source server, with the databases of a scenario. */
final class Server implements AutoCloseable {
  final Simulator simulator;
  final List<Database> databases;
  private final SplittableRandom random;

  Server(Scenario scenario, Dice dice, java.time.Clock clock, int leastRows) {
    random = dice.newStream();
    simulator =
        Simulator.builder()
            .scanInterval(Duration.ofDays(1))
            .serverVersion(scenario.serverVersion())
            .timeZone(scenario.zone())
            .clock(clock)
            .vary(scenario.variations().toArray(Variation[]::new))
            .start();
    databases =
        scenario.databases().stream()
            .map(name -> new Database(name, simulator, scenario, dice, clock, leastRows))
            .toList();
  }

  String url() {
    return databases.get(0).url();
  }

  Database any() {
    return Dice.pick(random, databases);
  }

  Database of(Target target) {
    return databases.stream()
        .filter(one -> one.name.equals(target.database()))
        .findFirst()
        .orElseThrow();
  }

  boolean hasOpenWriters() {
    return databases.stream().anyMatch(database -> database.writers.areOpen());
  }

  void endWriters() {
    databases.forEach(database -> database.writers.endAll());
  }

  void captureAll() {
    databases.forEach(Database::captureAll);
  }

  void commitElsewhere() {
    databases.forEach(Database::commitElsewhere);
  }

  /** The last check: each model equals its database, and each table its model. */
  void requireCurrent(List<Oracle> oracles) {
    databases.forEach(Database::requireModelMatches);
    for (Oracle oracle : oracles) {
      oracle.requireCurrent(of(oracle.target()).offeredColumns(oracle.target()));
    }
  }

  @Override
  public void close() {
    databases.forEach(Database::closeSessions);
    simulator.close();
  }
}
