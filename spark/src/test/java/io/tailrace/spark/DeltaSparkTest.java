package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class DeltaSparkTest extends SparkFixture {
  @Test
  void aRestartedStreamPutsEachChangeIntoADeltaSinkOnce() throws Exception {
    source.table("t", "id int PRIMARY KEY");
    commit("INSERT t VALUES (1)", "INSERT t VALUES (2)");
    options.put("maxRowsPerBatch", "1");
    toDelta();
    // As after a crash between the sink's commit and Spark's.
    forget("commits", 1);
    commit("DELETE t WHERE id = 1");

    toDelta();

    assertThat(rows(delta(folder.resolve("sink")).select("_operation", "id")))
        .containsExactlyInAnyOrder("2,1", "2,2", "1,1");
  }

  @Test
  void deltaSparkReadsEveryKindOfTableAndThePipelineOutlivesItsUpkeep() throws Exception {
    EveryKind tables = new EveryKind(rig);
    rig.tiny(8).run();
    tables.change();
    rig.run();
    // With so few rows, compiling delta-spark's queries would take most of the time.
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    String events = rig.pipeline().eventLogFolder();
    List<String> folders = Stream.concat(EveryKind.FOLDERS.stream(), Stream.of(events)).toList();
    spark.conf().set("spark.databricks.delta.retentionDurationCheck.enabled", false);
    spark.conf().set("spark.sql.sources.parallelPartitionDiscovery.parallelism", 1);
    spark.conf().set("spark.tailrace.storage", lake("").toString());
    long eventCount = spark.sql("SELECT * FROM event_log('test')").count();

    for (String table : folders) {

      if (!table.equals(events)) {
        assertThat(rows(delta(lake(table))))
            .as(table)
            .containsExactlyInAnyOrderElementsOf(rig.lake.rows(table));
      }
      spark.sql("OPTIMIZE delta.`%s`".formatted(lake(table)));
      spark.sql("VACUUM delta.`%s` RETAIN 0 HOURS".formatted(lake(table)));
      try (Stream<Path> files = Files.list(lake(table))) {
        assertThat(files.filter(file -> file.toString().matches(".*\\.(parquet|bin)")))
            .as(table)
            .hasSizeLessThanOrEqualTo(1);
      }
    }
    tables.change();
    rig.run();

    assertThat(rig.messages("flow_definition")).isEmpty();
    tables.assertCurrent(rig.lake::rows);
    tables.assertCurrent(
        (table, columns) ->
            rows(
                delta(lake(table))
                    .select(Stream.of(columns).map(Column::new).toArray(Column[]::new))));
    assertThat(rows(delta(lake(events))))
        .hasSize((int) eventCount + rig.events.size())
        .containsExactlyInAnyOrderElementsOf(rows(spark.sql("SELECT * FROM event_log('test')")));
  }

  private void toDelta() throws Exception {
    stream()
        .writeStream()
        .format("delta")
        .option("checkpointLocation", checkpoint().toString())
        .trigger(Trigger.AvailableNow())
        .start(folder.resolve("sink").toString())
        .awaitTermination();
  }

  private Path lake(String table) {
    return folder.resolve("lake").resolve(table);
  }

  private Dataset<Row> delta(Path table) {
    return spark.read().format("delta").load(table.toString());
  }
}
