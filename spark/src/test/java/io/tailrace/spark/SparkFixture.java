package io.tailrace.spark;

import static org.apache.spark.sql.functions.spark_partition_id;

import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.Source;
import io.tailrace.simulator.Simulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A database, a Spark session, and the options that join them. */
@Tag("slow")
abstract class SparkFixture {
  /** What one batch gave its sink: each row ends with the number of its partition. */
  final List<List<Row>> batches = new CopyOnWriteArrayList<>();

  final Map<String, String> options = new HashMap<>();

  @TempDir Path folder;
  Rig rig;
  Source source;
  SparkSession spark;
  Logs logs;

  @BeforeEach
  void open() {
    spark = LocalSpark.newSession();
    logs = new Logs();
    use(new Rig(folder));
  }

  @AfterEach
  void close() throws Exception {
    for (StreamingQuery query : spark.streams().active()) {
      query.stop();
    }
    logs.close();
    rig.close();
  }

  void useSimulator(Consumer<Simulator.Builder> settings) throws Exception {
    rig.close();
    use(new Rig(folder, "", settings));
  }

  private void use(Rig opened) {
    rig = opened;
    source = rig.source;
    options.put("connectionString", source.url());
    options.put("captureInstance", "dbo_t");
  }

  String odbc() {
    return "Server=127.0.0.1,%s;Database=%s;Encrypt=no"
        .formatted(source.simulator().port(), source.database);
  }

  /** Commits each statement by itself, and lets capture catch up. */
  void commit(String... statements) {
    source.sql(statements);
    source.capture();
  }

  Dataset<Row> stream() {
    return spark.readStream().format("mssql_cdc").options(options).load();
  }

  Dataset<Row> snapshot() {
    return spark.read().format("mssql_cdc_snapshot").options(options).load();
  }

  Path checkpoint() {
    return folder.resolve("checkpoint");
  }

  /** Removes a batch's entry from one of the checkpoint's logs. */
  void forget(String log, int batch) throws IOException {
    Files.delete(checkpoint().resolve(log + "/" + batch));
    Files.deleteIfExists(checkpoint().resolve(log + "/." + batch + ".crc"));
  }

  DataStreamWriter<Row> writer(VoidFunction2<Dataset<Row>, Long> sink) {
    batches.clear();
    return stream()
        .withColumn("partition", spark_partition_id())
        .writeStream()
        .option("checkpointLocation", checkpoint().toString())
        .foreachBatch(sink);
  }

  /** Starts a query that runs until the test ends. */
  StreamingQuery start() throws Exception {
    return writer((rows, id) -> batches.add(rows.collectAsList()))
        .trigger(Trigger.ProcessingTime(50))
        .start();
  }

  /** Reads all that is captured, from where the checkpoint is. */
  StreamingQuery drain() throws Exception {
    StreamingQuery query =
        writer((rows, id) -> batches.add(rows.collectAsList()))
            .trigger(Trigger.AvailableNow())
            .start();
    query.awaitTermination();
    return query;
  }

  /** Waits until the query has read all that is captured now. */
  void catchUp(StreamingQuery query) {
    // The first wait may be ended by a poll that was already under way.
    query.processAllAvailable();
    query.processAllAvailable();
  }

  /** These columns of all rows since the query started, in their order of arrival. */
  List<String> read(String... columns) {
    return batches.stream()
        .flatMap(List::stream)
        .map(
            row ->
                RowFactory.create(
                    Stream.of(columns).map(name -> row.get(row.fieldIndex(name))).toArray()))
        .collect(Collectors.collectingAndThen(Collectors.toList(), LocalSpark::texts));
  }

  List<String> rows(Dataset<Row> rows) {
    return LocalSpark.texts(rows.collectAsList());
  }

  List<Integer> batchSizes() {
    return batches.stream().map(List::size).toList();
  }

  long requests(String part) {
    return source.productRequests().stream().filter(request -> request.contains(part)).count();
  }
}
