package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.Folders;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.lake.Serving;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Side;
import io.tailrace.benchmarks.source.Payments;
import io.tailrace.benchmarks.source.Source;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The same small batch into a table, and into one ten times as large. */
public record GrowthCase(Bench bench, Result result) {
  private static final int ROWS = 2_000_000;
  private static final int CHANGES = 30;
  private static final int WARM_UP = 100;
  private static final int BATCHES_PER_SAMPLE = 20;

  private enum Load {
    VECTORS(Mode.DELETION_VECTORS, "random"),
    NEWEST(Mode.COPY_ON_WRITE, "the newest"),
    REWRITE(Mode.COPY_ON_WRITE, "random");

    final Mode mode;
    final String keys;

    Load(Mode mode, String keys) {
      this.mode = mode;
      this.keys = keys;
    }
  }

  public void run(Payments.Key key) throws Exception {
    // The newest GUIDs lie all over the table, as random ones do.
    List<Load> loads = key == Payments.Key.GUID ? List.of(Load.VECTORS) : List.of(Load.values());
    Map<Load, Side> small = measure(key, bench.scaled(ROWS), loads);
    Map<Load, Side> large = measure(key, 10 * bench.scaled(ROWS), loads);
    for (Load load : loads) {
      Side before = Objects.requireNonNull(small.get(load));
      Side after = Objects.requireNonNull(large.get(load));
      String words = " time for ten times the table, %s keys, %s".formatted(load.keys, load.mode);
      for (Figure figure :
          List.of(
              Figure.ratio("CPU" + words, after.cpu(), before.cpu()),
              Figure.ratio("Wall" + words, after.wall(), before.wall()))) {
        result.add(load == Load.REWRITE ? figure : figure.mustNotPass(2));
      }
    }
  }

  private Map<Load, Side> measure(Payments.Key key, int rows, List<Load> loads) throws Exception {
    Map<Load, Side> sides = new EnumMap<>(Load.class);
    try (Source source = bench.source(7000)) {
      Payments table = new Payments(source, "payments", key, rows);
      source.capture();
      for (Load load : loads) {
        String work =
            "%d updates on %s %skeys of %,d rows, %s"
                .formatted(
                    CHANGES, load.keys, key == Payments.Key.GUID ? "GUID " : "", rows, load.mode);
        sides.put(load, result.add(work, Lake.PROGRAM, batches(source, table, load)));
      }
    }
    return sides;
  }

  private List<Cost> batches(Source source, Payments table, Load load) throws Exception {
    Source.Work change =
        load == Load.NEWEST ? () -> table.updateNewest(CHANGES) : () -> table.updateRandom(CHANGES);
    boolean slow = load == Load.REWRITE;
    Lake lake = bench.loaded(source, load.mode, List.of(table.table()));
    List<Cost> costs;
    try (Serving serving = lake.serveEagerly()) {
      serving.batches(slow ? 2 : bench.scaled(WARM_UP), table.table(), change);
      costs =
          bench.repeat(() -> serving.batches(slow ? 1 : BATCHES_PER_SAMPLE, table.table(), change));
    }
    lake.check(table.table());
    Folders.delete(lake.storage());
    return costs;
  }
}
