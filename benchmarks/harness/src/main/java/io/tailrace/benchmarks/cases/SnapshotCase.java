package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.DeltaRows;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Spread;
import io.tailrace.benchmarks.source.Lineitem;
import io.tailrace.benchmarks.source.Source;
import io.tailrace.benchmarks.source.WideTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A first load, beside a loop that only fetches and beside Spark. */
public record SnapshotCase(Bench bench, Result result) {
  /** As many values as {@code lineitem} has at full scale. */
  private static final int WIDE_ROWS = 400_000;

  public void lineitem() throws Exception {
    Lineitem table = bench.lineitem();
    run(table.source(), Lineitem.TABLE, table.rows(), "l_orderkey", table.largestOrder());
  }

  public void wide() throws Exception {
    try (Source source = bench.source(3000)) {
      int rows = bench.scaled(WIDE_ROWS);
      WideTable.load(source, rows);
      run(source, WideTable.TABLE, rows, "id", rows);
    }
  }

  private void run(Source source, String table, int rows, String keyColumn, long largestKey)
      throws Exception {
    String query = "SELECT * FROM dbo." + table;
    // This also warms the simulator, so that the first side does not wait for its compiler.
    source.fingerprint(query);
    List<Cost> ours = new ArrayList<>();
    List<Cost> bare = new ArrayList<>();
    List<SparkJobs.Run> spark = new ArrayList<>();
    for (int i = 0; i < bench.runs(); i++) {
      Lake lake = new Lake(bench.programs(), source, Mode.COPY_ON_WRITE, List.of(table));
      ours.add(lake.run());
      lake.check(table);
      bare.add(bench.fetch(source, source.port(), List.of(query), rows));
      if (bench.withPeers()) {
        Path folder = bench.newPath("spark");
        spark.add(
            SparkJobs.once(
                bench, source, SparkJobs.snapshot(folder, table, keyColumn, largestKey)));
        DeltaRows.check(folder, source, query);
      }
    }
    String work = "Snapshot of %,d rows of `%s`".formatted(rows, table);
    Spread cpu = result.add(work, Lake.PROGRAM, ours).cpu();
    Spread bareCpu = result.add(work, "Bare JDBC loop", bare).cpu();
    result.add(
        Figure.ratio("Rows per CPU-second, over the bare loop's", bareCpu, cpu).mustReach(0.4));
    if (bench.withPeers()) {
      Spread sparkCpu = SparkJobs.add(result, work, spark).cpu();
      result.add(Figure.ratio("Rows per CPU-second, over Spark's", sparkCpu, cpu).mustReach(2));
    }
  }
}
