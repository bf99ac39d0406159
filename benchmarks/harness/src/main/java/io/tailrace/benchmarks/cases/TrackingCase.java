package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Side;
import io.tailrace.benchmarks.source.Lineitem;
import io.tailrace.benchmarks.source.Source;
import java.util.ArrayList;
import java.util.List;

/** One backlog of changes, read by change tracking and by CDC. */
public record TrackingCase(Bench bench, Result result) {
  private static final int ROWS = 2_000_000;
  private static final int CHANGES = 1_000_000;

  public void run() throws Exception {
    try (Source source = bench.source(4200)) {
      Lineitem table = new Lineitem(source, bench.scaled(ROWS));
      source.trackKeys(Lineitem.TABLE);
      Lake tracked = loaded(source, "CHANGE_TRACKING");
      Lake captured = loaded(source, "CDC");
      int changes = bench.scaled(CHANGES);
      table.change(changes);
      source.capture();

      List<Cost> byTracking = new ArrayList<>();
      List<Cost> byCdc = new ArrayList<>();
      for (int i = 0; i < bench.runs(); i++) {
        byTracking.add(catchUp(tracked));
        byCdc.add(catchUp(captured));
      }
      String work = "Backlog of %,d changes into %,d rows, by ".formatted(changes, table.rows());
      Side tracking = result.add(work + "change tracking", Lake.PROGRAM, byTracking);
      Side cdc = result.add(work + "CDC", Lake.PROGRAM, byCdc);
      result.add(
          Figure.ratio("Changes per CPU-second, over CDC's", cdc.cpu(), tracking.cpu())
              .mustReach(0.8));
    }
  }

  private Lake loaded(Source source, String method) throws Exception {
    Lake lake =
        new Lake(
            bench.programs(),
            source,
            Mode.DELETION_VECTORS,
            "table: {source_schema: dbo, source_table: %s, table_configuration: {replication_method: %s}}"
                .formatted(Lineitem.TABLE, method));
    lake.run();
    lake.save();
    return lake;
  }

  private static Cost catchUp(Lake lake) throws Exception {
    lake.restore();
    Cost cost = lake.run();
    lake.check(Lineitem.TABLE);
    return cost;
  }
}
