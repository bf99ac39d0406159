package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.DeltaRows;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Side;
import io.tailrace.benchmarks.source.Payments;
import io.tailrace.benchmarks.source.Source;
import java.nio.file.Path;
import java.util.List;

/** A whole run that finds nothing to do. Spark follows a Delta table, and so asks no server. */
public record IdleCase(Bench bench, Result result) {
  private static final String WORK = "A run with nothing to do";
  private static final String TABLE = "payments";

  public void run() throws Exception {
    try (Source source = bench.source(0)) {
      Payments table = new Payments(source, TABLE, Payments.Key.NUMBER, 10_000);
      source.capture();
      Lake lake = bench.loaded(source, Mode.APPEND_ONLY, List.of(TABLE));
      table.insert(30);
      source.capture();
      lake.run();
      Side ours = result.add(WORK, Lake.PROGRAM, bench.repeat(lake::run));
      lake.check(TABLE);
      if (bench.withPeers()) {
        Path folder = bench.newPath("spark");
        String job = SparkJobs.stream(folder, lake.table(TABLE), bench.newPath("checkpoint"));
        SparkJobs.once(bench, source, job);
        Side spark =
            SparkJobs.add(result, WORK, bench.repeat(() -> SparkJobs.once(bench, source, job)));
        DeltaRows.check(folder, source, "SELECT * FROM dbo." + TABLE);
        result.add(
            Figure.ratio("Spark's wall time over Tailrace's", spark.wall(), ours.wall())
                .mustReach(8));
      }
    }
  }
}
