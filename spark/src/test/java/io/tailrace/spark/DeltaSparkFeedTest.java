package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.EventfulLife;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** delta-spark as a reader of the change data feed, and of widened columns. */
@Tag("full")
class DeltaSparkFeedTest extends SparkFixture {
  @BeforeEach
  void keepQueriesQuick() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
  }

  @Test
  void aStreamAndAReplayFollowChangesCompactionARefreshAndARepair() throws Exception {
    EventfulLife life = new EventfulLife(rig);
    StreamingQuery stream =
        spark
            .readStream()
            .format("delta")
            .option("readChangeFeed", true)
            .load(lake("dbo/vectors"))
            .writeStream()
            .option("checkpointLocation", checkpoint().toString())
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>) (rows, id) -> batches.add(rows.collectAsList()))
            .start();
    catchUp(stream);

    life.live(
        () -> {
          catchUp(stream);
          assertThat(replay(batches.stream().flatMap(List::stream).toList(), Long.MAX_VALUE))
              .containsExactlyInAnyOrderElementsOf(rig.lake.rows("dbo/vectors"));
        });

    for (String table : EventfulLife.FOLDERS) {
      List<Row> feed = feed(table).collectAsList();
      for (long version = 0; version <= rig.lake.table(table).version(); version++) {
        assertThat(replay(feed, version))
            .as("%s at %s", table, version)
            .containsExactlyInAnyOrderElementsOf(rig.lake.rowsAt(table, version));
      }
      if (table.matches("dbo/(copied|vectors)")) {
        assertThat(feed).as("only real changes").filteredOn(row -> row.getInt(0) == 50).hasSize(1);
      }
    }
  }

  @Test
  void itReadsWidenedAndMappedColumnsFromOldFilesAndTheirFeed() {
    source.table(
        "t",
        "id int PRIMARY KEY, [a b] int, price decimal(5,2), size real, day date",
        "INSERT t VALUES (1, 1, 1.25, 0.1, '2026-01-02'), (2, 2, 2, 2, NULL), (3, 3, 3, 3, NULL), (4, 4, 4, 4, NULL)");
    rig.configure(
            "table_properties: {delta.enableTypeWidening: 'true', delta.enableChangeDataFeed: 'true', delta.enableDeletionVectors: 'true', delta.checkpointInterval: '2'}")
        .run();
    for (String column :
        List.of("[a b] bigint", "price decimal(25,4)", "size float", "day datetime2(3)")) {
      source.sql("ALTER TABLE t ALTER COLUMN " + column);
    }
    rig.run();
    long widened = rig.lake.table("dbo/t").version();
    source.sql("UPDATE t SET [a b] = 5000000000 WHERE id = 2");
    rig.run();

    Dataset<Row> table = spark.read().format("delta").load(lake("dbo/t"));

    assertThat(rig.lake.table("dbo/t").files())
        .as("the first file stays")
        .anyMatch(file -> file.rowCount() == 4);
    assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(rig.lake.rows("dbo/t"));
    assertThat(
            table
                .where(
                    "price = 1.25 AND size = CAST(0.1F AS DOUBLE) AND day = TIMESTAMP_NTZ '2026-01-02 00:00:00'")
                .count())
        .isEqualTo(1);
    assertThat(
            rows(
                spark
                    .read()
                    .format("delta")
                    .option("readChangeFeed", true)
                    .option("startingVersion", widened + 1)
                    .load(lake("dbo/t"))
                    .select("_change_type", "a b")))
        .containsExactlyInAnyOrder("update_preimage,2", "update_postimage,5000000000");
  }

  private Dataset<Row> feed(String table) {
    return spark
        .read()
        .format("delta")
        .option("readChangeFeed", true)
        .option("startingVersion", 0)
        .load(lake(table));
  }

  /** The rows that the feed leaves at a version. Its own three columns come last. */
  private static List<String> replay(List<Row> feed, long version) {
    List<String> rows = new ArrayList<>();
    List<String> removed = new ArrayList<>();
    for (Row change : feed) {
      if (change.<Long>getAs("_commit_version") <= version) {
        Row values =
            RowFactory.create(
                IntStream.range(0, change.size() - 3).mapToObj(change::get).toArray());
        (change.<String>getAs("_change_type").matches("insert|update_postimage") ? rows : removed)
            .addAll(LocalSpark.texts(List.of(values)));
      }
    }
    removed.forEach(row -> assertThat(rows.remove(row)).as("the table had %s", row).isTrue());
    return rows;
  }

  private String lake(String table) {
    return folder.resolve("lake").resolve(table).toString();
  }
}
