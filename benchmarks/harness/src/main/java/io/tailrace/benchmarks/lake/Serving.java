package io.tailrace.benchmarks.lake;

import io.tailrace.benchmarks.process.Child;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.source.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** A continuous update, which is watched only through the files that it commits. */
public final class Serving implements AutoCloseable {
  private static final long LOOK_NANOS = 500_000;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Lake lake;
  private final Source source;
  private final Child process;
  private final Map<Path, Long> versions = new HashMap<>();

  Serving(Lake lake, Source source, Child process) {
    this.lake = lake;
    this.source = source;
    this.process = process;
  }

  public Child process() {
    return process;
  }

  /**
   * The mean cost of some batches. Wall time runs from capture until the rows are visible. CPU time
   * is all of the process's, so it includes the event log, upkeep and the polls in between.
   */
  public Cost batches(int count, String table, Source.Work change) throws Exception {
    Cost total = new Cost(0, 0, 0);
    double before = process.cpuSeconds();
    for (int i = 0; i < count; i++) {
      change.run();
      String head = capture(List.of(table));
      total = total.plus(source.measure(process, () -> awaitVisible(table, head)));
    }
    return new Cost(total.wall(), process.cpuSeconds() - before, total.simulatorCpu())
        .dividedBy(count);
  }

  /** Captures what is pending in these tables, in one round trip, and returns the new head. */
  public String capture(List<String> tables) throws SQLException {
    for (String table : tables) {
      versions.computeIfAbsent(lake.table(table), folder -> DeltaRows.open(folder).version());
    }
    return source.capture();
  }

  /** Waits for the commit that holds this position. Those of upkeep do not count. */
  public void awaitVisible(String table, String head) throws IOException {
    Path folder = lake.table(table);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      long next = Objects.requireNonNull(versions.get(folder)) + 1;
      Path commit = folder.resolve("_delta_log/%020d.json".formatted(next));
      if (commit.toFile().exists()) {
        versions.put(folder, next);
        if (Files.readString(commit).contains(head)) {
          return;
        }
      } else if (System.nanoTime() > deadline) {
        throw new IllegalStateException("%s did not reach %s.".formatted(folder, head));
      } else {
        process.requireAlive();
        LockSupport.parkNanos(LOOK_NANOS);
      }
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
