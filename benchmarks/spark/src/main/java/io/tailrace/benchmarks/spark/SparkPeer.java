package io.tailrace.benchmarks.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Takes jobs from standard input, one on each line with its fields split by tabs. It prints a line
 * when the session has started, and one after each job.
 */
public final class SparkPeer {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final SparkSession spark;
  private final String url;
  private final Properties reading = new Properties();

  private SparkPeer(SparkSession spark, String url) {
    this.spark = spark;
    this.url = url;
    reading.setProperty("driver", "com.microsoft.sqlserver.jdbc.SQLServerDriver");
    reading.setProperty("fetchsize", "10000");
    reading.setProperty("preferTimestampNTZ", "true");
  }

  /** The one argument is the JDBC URL. */
  public static void main(String[] arguments)
      throws IOException, StreamingQueryException, TimeoutException {
    try (SparkSession spark = session()) {
      SparkPeer peer = new SparkPeer(spark, arguments[0]);
      System.out.println("ready");
      BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String job = jobs.readLine(); job != null; job = jobs.readLine()) {
        peer.run(List.of(job.split("\t", -1)));
        System.out.println("done");
      }
    }
  }

  /** Both partition counts default to a cluster's, and cost seconds on each job of a small one. */
  private static SparkSession session() {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.log.level", "ERROR")
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.shuffle.partitions", CORES)
        .config("spark.databricks.delta.snapshotPartitions", CORES)
        .getOrCreate();
  }

  private void run(List<String> job) throws StreamingQueryException, TimeoutException {
    String folder = job.get(1);
    switch (job.get(0)) {
      case "snapshot" -> snapshot(folder, job.get(2), job.get(3), Long.parseLong(job.get(4)));
      case "merge" ->
          merge(folder, job.get(2), List.of(job.get(3).split(",", -1)), job.subList(4, job.size()));
      case "stream" -> stream(folder, job.get(2), job.get(3));
      default -> throw new IllegalArgumentException("Unknown job: " + job);
    }
  }

  private void snapshot(String folder, String table, String column, long largest) {
    spark
        .read()
        .jdbc(url, table, column, 0, largest, CORES, reading)
        .write()
        .format("delta")
        .save(folder);
  }

  /** Each range is one partition. The server leaves out the before images. */
  private void merge(String folder, String changeTable, List<String> key, List<String> ranges) {
    String[] partitions =
        ranges.stream().map(range -> range + " AND [__$operation] <> 3").toArray(String[]::new);
    Dataset<Row> changes = spark.read().jdbc(url, changeTable, partitions, reading);
    changes.createOrReplaceTempView("changes");
    spark.sql(
        """
        MERGE INTO delta.`%s` AS target
        USING (
          SELECT * FROM (
            SELECT *, row_number() OVER (PARTITION BY %s
              ORDER BY `__$start_lsn` DESC, `__$command_id` DESC, `__$seqval` DESC) AS age
            FROM changes)
          WHERE age = 1) AS source
        ON %s
        WHEN MATCHED AND source.`__$operation` = 1 THEN DELETE
        WHEN MATCHED THEN UPDATE SET *
        WHEN NOT MATCHED AND source.`__$operation` <> 1 THEN INSERT *"""
            .formatted(
                folder,
                String.join(", ", key),
                key.stream()
                    .map(column -> "target.%1$s = source.%1$s".formatted(column))
                    .collect(Collectors.joining(" AND "))));
  }

  private void stream(String folder, String from, String checkpoint)
      throws StreamingQueryException, TimeoutException {
    spark
        .readStream()
        .format("delta")
        .load(from)
        .writeStream()
        .format("delta")
        .option("checkpointLocation", checkpoint)
        .trigger(Trigger.AvailableNow())
        .start(folder)
        .awaitTermination();
  }
}
