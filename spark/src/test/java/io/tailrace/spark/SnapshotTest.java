package io.tailrace.spark;

import static org.apache.spark.sql.functions.spark_partition_id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.log.Lsn;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class SnapshotTest extends SparkFixture {
  @Test
  void everyTypeIsTheSameInASnapshotAndAStream() throws Exception {
    List<String[]> cases =
        """
        bit | 1 | BOOLEAN | true
        tinyint | 255 | SMALLINT | 255
        int | -2147483648 | INT | -2147483648
        bigint | 9007199254740993 | BIGINT | 9007199254740993
        real | 0.1 | FLOAT | 0.1
        float | 0.30000000000000004E0 | DOUBLE | 0.30000000000000004
        decimal(5,2) | -1.5 | DECIMAL(5,2) | -1.50
        decimal(18,0) | 999999999999999999 | DECIMAL(18,0) | 999999999999999999
        money | -922337203685477.5808 | DECIMAL(19,4) | -922337203685477.5808
        date | '0001-01-01' | DATE | 0001-01-01
        datetime | '2024-02-29T23:59:59.123' | TIMESTAMP_NTZ | 2024-02-29T23:59:59.123
        datetime2(7) | '2024-01-01 00:00:00.1234567' | TIMESTAMP_NTZ | 2024-01-01T00:00:00.123456
        datetimeoffset | '2024-06-01 00:15:00 +05:45' | TIMESTAMP | 2024-05-31T18:30:00Z
        time | '13:50:01.1234567' | STRING | 13:50:01.123456700
        nvarchar(max) | N'日本' | STRING | 日本
        uniqueidentifier | '01020304-0506-0708-090a-0000000000ff' | STRING | 01020304-0506-0708-090A-0000000000FF
        varbinary(4) | 0x00FF | BINARY | 00FF
        hierarchyid | '/2/7/' | STRING | /2/7/
        sql_variant | CAST(42 AS int) | STRING | 42
        geography | geography::Point(10, 20, 4269) | BINARY | 0101000020AD10000000000000000034400000000000002440
        geometry | geometry::STGeomFromText('POINT (1 2)', 0) | BINARY | 010100002000000000000000000000F03F0000000000000040"""
            .lines()
            .map(line -> line.split(" \\| ", -1))
            .toList();
    String[] names = IntStream.range(0, cases.size()).mapToObj(i -> "c" + i).toArray(String[]::new);
    Function<IntFunction<String>, String> joined =
        part -> IntStream.range(0, cases.size()).mapToObj(part).collect(Collectors.joining(","));
    source.table("t", joined.apply(i -> names[i] + " " + cases.get(i)[0]) + ", twice AS c2 / 2");
    commit(
        "INSERT t VALUES (%s)".formatted(joined.apply(i -> cases.get(i)[1])),
        "INSERT t (c0) VALUES (NULL)");
    List<String> expected = List.of(joined.apply(i -> cases.get(i)[3]), joined.apply(i -> "null"));

    drain();

    assertThat(read(names)).isEqualTo(expected);
    assertThat(snapshot().schema()).isEqualTo(stream().schema());
    assertThat(snapshot().schema().toDDL())
        .endsWith(joined.apply(i -> names[i] + " " + cases.get(i)[2]));
    assertThat(rows(snapshot().selectExpr(names))).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(logs.text()).contains("twice is computed");
  }

  @Test
  void theOptionColumnsPicksAndCasts() {
    source.table(
        "t",
        "id int PRIMARY KEY, [unit price] money, at datetime2, note varchar(9), twice AS id * 2");
    commit("INSERT t VALUES (300, 1.5, '2024-01-01 12:00', 'secret')");

    options.put("columns", "`Unit Price` DOUBLE, id VARCHAR(1), at TIMESTAMP, twice INT");
    assertThat(rows(snapshot().selectExpr("`Unit Price`", "id", "at", "twice")))
        .containsExactly("1.5,300,2024-01-01T12:00:00Z,null");
    assertThat(requests("note")).isZero();
    options.put("columns", "id TINYINT");
    assertThatThrownBy(() -> snapshot().collectAsList())
        .hasMessageContaining("id cannot be cast from INT to TINYINT");
  }

  @Test
  void rowsKeepOneStampFromWhichAStreamGoesOn() throws Exception {
    source.table("t", "id int PRIMARY KEY, v int, gone int", "INSERT t VALUES (1, 1, 1)");
    commit("ALTER TABLE t DROP COLUMN gone", "INSERT t VALUES (2, 2)");
    options.put("captureInstance", "DBO_T");
    Lsn stamp = source.head();
    Dataset<Row> snapshot = snapshot();
    assertThat(snapshot.count()).isEqualTo(2);
    assertThat(requests("c.[v]")).as("a count reads no column").isZero();
    commit("INSERT t VALUES (3, 3)");

    assertThat(rows(snapshot.drop("_commit_ts", "id", "v").distinct()))
        .containsExactly("DBO_T,%s,null,0,null,null".formatted(stamp));
    options.put("startingLsn", stamp.toString());
    drain();
    assertThat(read("_capture_instance", "id")).containsExactly("dbo_t,3");
  }

  @Test
  void partitionsCoverTheTableOnAnyKey() {
    source.table(
        "t",
        "id bigint PRIMARY KEY, tag nvarchar(5) NULL, day date NULL",
        "INSERT t SELECT value, CASE WHEN value % 5 > 1 THEN CHOOSE(value % 5 - 1, N'n', N'N', N'z') END,"
            + " CASE WHEN value % 2 = 0 THEN DATEADD(day, value % 7, '2024-01-01') END FROM GENERATE_SERIES(1, 100)");
    source.capture();
    options.put("numPartitions", "4");
    assertThat(partitionSizes()).containsExactly(25L, 25L, 25L, 25L);

    options.put("snapshotKeys", "[\"TAG\", \"day\"]");
    assertThat(partitionSizes()).hasSize(4);
    assertThat(rows(snapshot().select("id")))
        .containsExactlyInAnyOrderElementsOf(source.rows("SELECT id FROM t"));

    options.remove("snapshotKeys");
    source.sql("INSERT t (id) VALUES (-9223372036854775808), (9223372036854775807)");
    assertThat(partitionSizes()).containsExactly(1L, 100L, 1L);
  }

  @Test
  void chunksReadOnlyTheirRanges() {
    source.table(
        "t",
        "day date, code varbinary(2), PRIMARY KEY (day, code)",
        "INSERT t VALUES ('2024-01-01', 0x01), ('2024-01-01', 0x02), ('2024-01-02', 0x01), ('2024-01-03', 0x01)");
    source.capture();
    options.put(
        "snapshotChunks",
        "[[7, null, [\"2024-01-01\", \"0x02\"]], [9, [\"2024-01-02\", \"0x01\"], null]]");

    assertThat(snapshot().columns()).endsWith("_chunk");
    assertThat(rows(snapshot().select("day", "code", "_chunk")))
        .containsExactlyInAnyOrder("2024-01-01,01,7", "2024-01-02,01,9", "2024-01-03,01,9");
  }

  @Test
  void aLockedRowTimesOutOrIsReadAsCommittedAndNeverDirty() throws Exception {
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 1)");
    commit("ALTER DATABASE %s SET ALLOW_SNAPSHOT_ISOLATION ON".formatted(source.database));
    try (var writer = source.connect();
        var statement = writer.createStatement()) {
      statement.execute("BEGIN TRANSACTION; UPDATE t SET v = 2");

      options.put("lockTimeoutMs", "0");
      assertThatThrownBy(() -> snapshot().collectAsList()).hasMessageContaining("1222");
      options.put("isolationLevel", "Snapshot");
      spark.sql(
          "CREATE TEMPORARY VIEW t USING mssql_cdc_snapshot OPTIONS (%s)"
              .formatted(
                  options.entrySet().stream()
                      .map(option -> "%s '%s'".formatted(option.getKey(), option.getValue()))
                      .collect(Collectors.joining(", "))));
      assertThat(rows(spark.sql("SELECT v FROM t"))).containsExactly("1");
    }
  }

  private List<Long> partitionSizes() {
    return List.copyOf(
        snapshot().select(spark_partition_id()).collectAsList().stream()
            .collect(
                Collectors.groupingBy(row -> row.getInt(0), TreeMap::new, Collectors.counting()))
            .values());
  }
}
