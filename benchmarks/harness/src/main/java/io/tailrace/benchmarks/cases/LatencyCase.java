package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.lake.Serving;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Spread;
import io.tailrace.benchmarks.source.Payments;
import io.tailrace.benchmarks.source.Source;
import java.util.ArrayList;
import java.util.List;

/** The time from capture until the rows are visible, on a fast link and on a slow one. */
public record LatencyCase(Bench bench, Result result) {
  private static final int LATENCY_MILLIS = 500;
  private static final String TABLE = "payments";

  /** Captures in each run, spread evenly over the time between two polls. */
  private static final int PHASES = 4;

  public void run() throws Exception {
    double fast = measure(0).median();
    List<Double> roundTrips =
        measure(LATENCY_MILLIS).samples().stream()
            .map(slow -> (slow - fast) * 1000 / LATENCY_MILLIS)
            .toList();
    result.add(Figure.of("Round trips more than on a fast link", roundTrips).mustNotPass(3));
  }

  private Spread measure(int latencyMillis) throws Exception {
    try (Source source = bench.source(0, "--latency", latencyMillis + "ms")) {
      Payments table = new Payments(source, TABLE, Payments.Key.NUMBER, 10_000);
      source.capture();
      Lake lake = bench.loaded(source, Mode.COPY_ON_WRITE, List.of(TABLE));
      List<Cost> costs = new ArrayList<>();
      try (Serving serving = lake.serveEagerly()) {
        serving.batches(2, TABLE, () -> table.updateRandom(30));
        for (int i = 0; i < PHASES * bench.runs(); i++) {
          long pause = (long) latencyMillis * (i % PHASES) / PHASES;
          Cost cost =
              serving.batches(
                  1,
                  TABLE,
                  () -> {
                    table.updateRandom(30);
                    Thread.sleep(pause);
                  });
          // The answer to the benchmark's own call was delayed too, and capture came before that.
          costs.add(cost.plus(new Cost(latencyMillis / 1000.0, 0, 0)));
        }
      }
      lake.check(TABLE);
      return result
          .add("Capture to visible, %d ms of latency".formatted(latencyMillis), Lake.PROGRAM, costs)
          .wall();
    }
  }
}
