package io.tailrace.spark;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The one Spark of the test JVM, with delta-spark beside the jar. */
final class LocalSpark {
  private static final SparkSession SESSION =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.ui.enabled", false)
          .config("spark.sql.shuffle.partitions", 1)
          .config("spark.sql.adaptive.enabled", false)
          .config("spark.sql.session.timeZone", "Asia/Tokyo")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config(
              "spark.sql.warehouse.dir", Path.of("target", "warehouse").toAbsolutePath().toString())
          .config("spark.databricks.delta.snapshotPartitions", 1)
          .config(
              "spark.sql.extensions",
              "io.delta.sql.DeltaSparkSessionExtension,io.tailrace.spark.TailraceExtensions")
          .config(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
          .getOrCreate();

  private LocalSpark() {}

  /** With settings and views of its own. */
  static SparkSession newSession() {
    SparkSession session = SESSION.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  /** As {@link Lake#rows} prints them. */
  static List<String> texts(List<Row> rows) {
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(row::get)
                    .map(LocalSpark::text)
                    .collect(Collectors.joining(",")))
        .toList();
  }

  private static String text(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().withUpperCase().formatHex(bytes);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
  }
}
