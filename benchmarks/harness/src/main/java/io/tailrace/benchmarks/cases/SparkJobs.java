package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.process.Child;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Side;
import io.tailrace.benchmarks.source.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The lines that the Spark peer takes. */
final class SparkJobs {
  static final String NAME = "Spark";

  private SparkJobs() {}

  /** A whole process that does one job, and the part of that after its session has started. */
  record Run(Cost whole, Cost job) {}

  static Run once(Bench bench, Source source, String job) throws Exception {
    List<Cost> jobCost = new ArrayList<>();
    Cost whole =
        source.measure(
            () -> {
              Child spark = start(bench, source);
              jobCost.add(run(spark, source, job));
              spark.finish();
            });
    return new Run(whole, jobCost.get(0));
  }

  static Child start(Bench bench, Source source) throws IOException {
    Child spark = bench.programs().spark(Source.url(source.port()));
    spark.expect("ready");
    return spark;
  }

  static Cost run(Child spark, Source source, String job) throws Exception {
    return source.measure(
        spark,
        () -> {
          spark.send(job);
          spark.expect("done");
        });
  }

  /** Records both measures, and returns that of the whole process. */
  static Side add(Result result, String work, List<Run> runs) {
    Side whole = result.add(work, NAME, runs.stream().map(Run::whole).toList());
    result.add(work, "Spark, once its session is up", runs.stream().map(Run::job).toList());
    return whole;
  }

  static String snapshot(Path folder, String table, String column, long largest) {
    return String.join(
        "\t", "snapshot", folder.toString(), "dbo." + table, column, Long.toString(largest));
  }

  /** Spark is given its ranges for free, where Tailrace must ask the server. */
  static String mergeLineitem(Path folder, List<String> ranges) {
    return String.join(
        "\t",
        "merge",
        folder.toString(),
        "cdc.dbo_lineitem_CT",
        "l_orderkey,l_linenumber",
        String.join("\t", ranges));
  }

  static String stream(Path folder, Path from, Path checkpoint) {
    return String.join("\t", "stream", folder.toString(), from.toString(), checkpoint.toString());
  }
}
