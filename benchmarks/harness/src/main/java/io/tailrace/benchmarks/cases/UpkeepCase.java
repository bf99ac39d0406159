package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.DeltaRows;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.lake.Serving;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Side;
import io.tailrace.benchmarks.report.Spread;
import io.tailrace.benchmarks.source.Payments;
import io.tailrace.benchmarks.source.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Thousands of small batches into one table with deletion vectors, in one continuous update. */
public record UpkeepCase(Bench bench, Result result) {
  private static final int ROWS = 1_000_000;
  private static final int BATCHES = 5000;
  private static final int BATCHES_PER_SAMPLE = 100;

  /**
   * Into another table. Else the first batches would pay for the compiler, and flatter the last.
   */
  private static final int WARM_UP = 500;

  private static final String TABLE = "payments";

  public void run() throws Exception {
    try (Source source = bench.source(1000)) {
      Payments other = new Payments(source, "other", Payments.Key.NUMBER, bench.scaled(ROWS));
      Payments table = new Payments(source, TABLE, Payments.Key.NUMBER, bench.scaled(ROWS));
      source.capture();
      Lake lake = bench.loaded(source, Mode.DELETION_VECTORS, List.of(other.table(), TABLE));
      int each = bench.scaled(BATCHES_PER_SAMPLE);
      int between = Math.max(1, bench.scaled(BATCHES) - 2 * bench.runs() * each);
      Side first;
      Side last;
      try (Serving serving = lake.serveEagerly()) {
        serving.batches(bench.scaled(WARM_UP), other.table(), () -> other.updateRandom(30));
        Callable<Cost> sample = () -> serving.batches(each, TABLE, () -> table.updateRandom(30));
        String work = "The %s of %,d batches of 30 updates";
        int total = between + 2 * bench.runs() * each;
        first = result.add(work.formatted("first", total), Lake.PROGRAM, bench.repeat(sample));
        serving.batches(between, TABLE, () -> table.updateRandom(30));
        last = result.add(work.formatted("last", total), Lake.PROGRAM, bench.repeat(sample));
      }
      lake.check(TABLE);
      result.add(
          Figure.ratio("CPU time of the last batches over the first", last.cpu(), first.cpu())
              .mustNotPass(1.5));
      result.add(
          Figure.ratio("Wall time of the last batches over the first", last.wall(), first.wall())
              .mustNotPass(1.5));
      compareReads(lake, bench.loaded(source, Mode.DELETION_VECTORS, List.of(TABLE)));
    }
  }

  private void compareReads(Lake used, Lake fresh) {
    List<Double> usedSeconds = new ArrayList<>();
    List<Double> freshSeconds = new ArrayList<>();
    int warmUp = 20;
    for (int i = 0; i < warmUp + 3 * bench.runs(); i++) {
      usedSeconds.add(readSeconds(used));
      freshSeconds.add(readSeconds(fresh));
    }
    result.add(
        Figure.ratio(
                "Wall time of a full read over a fresh table's",
                Spread.of(usedSeconds.subList(warmUp, usedSeconds.size())),
                Spread.of(freshSeconds.subList(warmUp, freshSeconds.size())))
            .mustNotPass(1.5));
    result.add(
        Figure.of(
            "Data files of the table", List.of(DeltaRows.open(used.table(TABLE)).files().size())));
    result.add(
        Figure.of(
            "Data files of the event log",
            List.of(DeltaRows.open(used.eventLog()).files().size())));
  }

  private static double readSeconds(Lake lake) {
    long started = System.nanoTime();
    DeltaRows.read(lake.table(TABLE), batch -> {});
    return (System.nanoTime() - started) / 1e9;
  }
}
