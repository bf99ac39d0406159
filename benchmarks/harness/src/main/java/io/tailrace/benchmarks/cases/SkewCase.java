package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.process.SlowLink;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.source.Payments;
import io.tailrace.benchmarks.source.Source;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A batch of many small commits and then a few large ones, in eight ranges. Its size does not
 * scale, since eight ranges need 400,000 rows.
 */
public record SkewCase(Bench bench, Result result) {
  private static final String TABLE = "payments";
  private static final int RANGES = 8;
  private static final int SMALL_COMMITS = 2000;
  private static final int SMALL_ROWS = 10;
  private static final int LARGE_COMMITS = 400;

  /** Just under 2% of a range. */
  private static final int LARGE_ROWS = 1200;

  private static final int ROWS = SMALL_COMMITS * SMALL_ROWS + LARGE_COMMITS * LARGE_ROWS;
  private static final long BYTES_PER_SECOND = 4_000_000;
  private static final String WORK =
      "Skewed batch of %,d rows, 4 MB/s for each connection".formatted(ROWS);

  public void run() throws Exception {
    try (Source source = bench.source(0);
        SlowLink link = new SlowLink(source.port(), BYTES_PER_SECOND)) {
      Payments table = new Payments(source, TABLE, Payments.Key.NUMBER, 0);
      String start = source.capture();
      Lake lake = bench.loaded(source, Mode.APPEND_ONLY, List.of(TABLE));
      lake.save();
      for (int i = 0; i < SMALL_COMMITS + LARGE_COMMITS; i++) {
        table.insert(i < SMALL_COMMITS ? SMALL_ROWS : LARGE_ROWS);
      }
      source.capture();
      lake.setEngine("parallelism", Integer.toString(RANGES));
      lake.connectTo(link.port());
      result.add(
          WORK,
          Lake.PROGRAM,
          bench.repeat(
              () -> {
                lake.restore();
                Cost cost = lake.run();
                lake.check(TABLE);
                return cost;
              }));
      List<String> planned =
          lake.sql(
              "SELECT unnest(details ->> '$.flow_progress.ranges[*].to_lsn') FROM event_log('bench')"
                  + " WHERE event_type = 'flow_progress'");
      if (planned.size() != RANGES) {
        throw new IllegalStateException("The batch was read in these ranges: " + planned);
      }
      result.add(read("Tailrace's ranges", source, link, start, planned).mustNotPass(1.02));
      result.add(read("ranges of equal commits", source, link, start, equalCommits(source)));
    }
  }

  private static List<String> equalCommits(Source source) throws SQLException {
    List<String> commits =
        source.query("SELECT DISTINCT __$start_lsn FROM cdc.dbo_payments_CT ORDER BY 1");
    return IntStream.rangeClosed(1, RANGES)
        .mapToObj(range -> "0x" + commits.get(commits.size() * range / RANGES - 1))
        .toList();
  }

  /** Both plans are read by the same loop, so that only the plan differs. */
  private Figure read(String plan, Source source, SlowLink link, String start, List<String> ends)
      throws Exception {
    List<String> queries = new ArrayList<>();
    long largest = 0;
    String after = start;
    for (String end : ends) {
      String query = "SELECT * FROM cdc.dbo_payments_CT WHERE " + Source.range(after, end);
      queries.add(query);
      largest = Math.max(largest, source.fingerprint(query).rows());
      after = end;
    }
    result.add(
        WORK,
        "Bare JDBC loop, " + plan,
        bench.repeat(() -> bench.fetch(source, link.port(), queries, ROWS)));
    return Figure.of(
        "Largest range over the mean, " + plan, List.of((double) largest * RANGES / ROWS));
  }
}
