package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Work that is larger than the heap, with the program and the simulator in processes of their own.
 * {@code -Dtailrace.huge} gives it its full size.
 */
@Tag("full")
@Timeout(value = 60, unit = TimeUnit.MINUTES)
class HugeWorkTest {
  private record Size(
      String heap,
      int parallelism,
      String serverHeap,
      int narrowRows,
      int wideRows,
      int largeBytes,
      int capSeconds) {}

  private static final Size SIZE =
      Boolean.getBoolean("tailrace.huge")
          ? new Size("512m", 8, "8g", 5_000_000, 20_000, 50_000_000, 40)
          : new Size("128m", 2, "3g", 400_000, 2_500, 12_000_000, 1);

  /** Longer than a compressor's window, so that its repeats do not shrink. */
  private static final int HASHES = 1100;

  private static final String DECLARE_NOISE =
      """
      DECLARE @noise varchar(max) = '', @i int = 0;
      WHILE @i < %d BEGIN
        SET @noise += CONVERT(varchar(64), HASHBYTES('SHA2_256', CAST(@i AS binary(4))), 2); SET @i += 1;
      END;
      """
          .formatted(HASHES);
  private static final byte[] NOISE = noise();
  private static final int OFFSETS = 10_000;
  private static final String ENABLE =
      "EXEC sys.sp_cdc_enable_table 'dbo', 't', @role_name = NULL; EXEC sys.sp_cdc_scan";

  @TempDir Path folder;
  private Program server;
  private String url;
  private Connection admin;

  @BeforeEach
  void startServer() throws Exception {
    ProcessBuilder command =
        Program.withHeap(SIZE.serverHeap(), "sim", "--port", 0, "--scan-interval", "1h");
    // Nearly all that the simulator allocates stays, so it needs its heap in the old generation.
    command.environment().put("JDK_JAVA_OPTIONS", "-XX:NewRatio=12");
    server = new Program(folder, command);
    url =
        "jdbc:sqlserver://%s;encrypt=false;user=sa;password=tailrace"
            .formatted(server.await("listening on (\\S+)\\R").group(1));
    admin = DriverManager.getConnection(url);
    sql("CREATE DATABASE huge");
    sql(
        "USE huge; EXEC sys.sp_cdc_enable_db; EXEC sp_configure 'max text repl size', -1; RECONFIGURE");
  }

  @AfterEach
  void stopServer() throws SQLException {
    server.close();
    admin.close();
  }

  @Test
  void aSnapshotAndOneTransactionOfManyRowsFitASmallHeap() throws Exception {
    int rows = SIZE.narrowRows();
    create("varchar(200)", "SUBSTRING(@noise, value %% %d + 1, 200)".formatted(OFFSETS), rows);
    Path whole = pipeline("whole", "SCD_TYPE_1");
    Path capped = pipeline("capped", "SCD_TYPE_1");
    run(whole);
    runCapped(capped, () -> {});
    assertThat(tally("whole/SCD_TYPE_1/t", 200)).isEqualTo(Map.of(0L, rows));
    assertThat(tally("capped/SCD_TYPE_1/t", 200)).isEqualTo(Map.of(0L, rows));

    sql("UPDATE t SET v = 1; EXEC sys.sp_cdc_scan");
    run(whole);
    assertThat(tally("whole/SCD_TYPE_1/t", 200)).isEqualTo(Map.of(1L, rows));

    long before = version("capped/SCD_TYPE_1/t");
    int cutOff =
        runCapped(
            capped,
            () -> {
              if (version("capped/SCD_TYPE_1/t") != before) {
                assertThat(tally("capped/SCD_TYPE_1/t", 200)).isEqualTo(Map.of(1L, rows));
              }
            });
    assertThat(cutOff).as("updates that staged a part of the transaction").isPositive();
    assertThat(tally("capped/SCD_TYPE_1/t", 200)).isEqualTo(Map.of(1L, rows));
  }

  /** The server's order of GUIDs is not that of their text, so all sorted runs overlap. */
  @Test
  void randomKeys() throws Exception {
    // Enough for more runs than one merge takes.
    int rows = Math.max(SIZE.narrowRows(), 1_000_000);
    sql(
        "CREATE TABLE t (id int, body varchar(200), v int, k uniqueidentifier PRIMARY KEY DEFAULT NEWID());"
            + DECLARE_NOISE
            + "INSERT t (id, body, v) SELECT value, SUBSTRING(@noise, value %% %d + 1, 200), 0 FROM GENERATE_SERIES(1, %d)"
                .formatted(OFFSETS, rows));
    sql(ENABLE);
    run(pipeline("lake", "SCD_TYPE_1"));

    assertThat(tally("lake/SCD_TYPE_1/t", 200)).isEqualTo(Map.of(0L, rows));
  }

  @Test
  void wideRowsAreAppliedWithinASmallHeap() throws Exception {
    int rows = SIZE.wideRows();
    create("varchar(max)", "SUBSTRING(@noise, value %% %d + 1, 60000)".formatted(OFFSETS), rows);
    Path pipeline = pipeline("lake", "SCD_TYPE_1", "APPEND_ONLY");
    run(pipeline);
    sql("UPDATE t SET v = 1; EXEC sys.sp_cdc_scan");
    run(pipeline);

    assertThat(tally("lake/SCD_TYPE_1/t", 60_000)).isEqualTo(Map.of(1L, rows));
    assertThat(tally("lake/APPEND_ONLY/t", 60_000)).isEqualTo(Map.of(0L, 2 * rows, 1L, rows));
  }

  /** One row has more versions in one batch than the heap could hold. */
  @ParameterizedTest
  @ValueSource(strings = {"varbinary(max)", "nvarchar(max)"})
  void largeValuesAmongSmallOnes(String type) throws Exception {
    int bytes = SIZE.largeBytes();
    create(
        type,
        "CAST(CASE WHEN value %% 2 = 0 THEN SUBSTRING(REPLICATE(@noise, %d), value + 1, %d) END AS %s)"
            .formatted(bytes / NOISE.length + 2, bytes, type),
        8);
    Path pipeline = pipeline("lake", "SCD_TYPE_1", "SCD_TYPE_2", "APPEND_ONLY");
    run(pipeline);
    sql("WAITFOR DELAY '00:00:00.050'; UPDATE t SET v = 1");
    for (int version = 2; version <= 7; version++) {
      sql("UPDATE t SET v = %d WHERE id = 4".formatted(version));
    }
    sql("EXEC sys.sp_cdc_scan");
    run(pipeline);

    assertThat(tally("lake/SCD_TYPE_1/t", bytes)).isEqualTo(Map.of(1L, 3, 7L, 1));
    assertThat(tally("lake/SCD_TYPE_2/t", bytes))
        .isEqualTo(Map.of(0L, 4, 1L, 4, 2L, 1, 3L, 1, 4L, 1, 5L, 1, 6L, 1, 7L, 1));
    assertThat(tally("lake/APPEND_ONLY/t", bytes))
        .isEqualTo(Map.of(0L, 8, 1L, 5, 2L, 2, 3L, 2, 4L, 2, 5L, 2, 6L, 2, 7L, 1));
  }

  /** Each table's changes fit in memory, and share a round trip with the others', which do not. */
  @Test
  void manyTablesChangeAtOnce() throws Exception {
    int rowsEach = 30;
    int tables = SIZE.wideRows() / rowsEach;
    for (int i = 0; i < tables; i++) {
      sql(
          ("CREATE TABLE t%d (id int PRIMARY KEY, body varchar(max), v int);"
                  + " EXEC sys.sp_cdc_enable_table 'dbo', 't%1$d', @role_name = NULL")
              .formatted(i));
    }
    sql("EXEC sys.sp_cdc_scan");
    Path pipeline = pipeline("lake", "SCD_TYPE_1");
    run(pipeline);
    StringBuilder inserts = new StringBuilder(DECLARE_NOISE);
    for (int i = 0; i < tables; i++) {
      inserts.append(
          "INSERT t%d SELECT value, SUBSTRING(@noise, value + 1, 60000), 0 FROM GENERATE_SERIES(1, %d);"
              .formatted(i, rowsEach));
    }
    sql(inserts + "EXEC sys.sp_cdc_scan");
    run(pipeline);

    for (int i = 0; i < tables; i++) {
      assertThat(tally("lake/SCD_TYPE_1/t" + i, 60_000)).isEqualTo(Map.of(0L, rowsEach));
    }
  }

  private void create(String type, String body, int rows) throws SQLException {
    sql("CREATE TABLE t (id int PRIMARY KEY, body %s, v int)".formatted(type));
    sql(
        DECLARE_NOISE
            + "INSERT t SELECT value, %s, 0 FROM GENERATE_SERIES(1, %d)".formatted(body, rows));
    sql(ENABLE);
  }

  private void sql(String batch) throws SQLException {
    try (Statement statement = admin.createStatement()) {
      boolean more = statement.execute(batch);
      while (more || statement.getUpdateCount() != -1) {
        more = statement.getMoreResults();
      }
    }
  }

  private Path pipeline(String storage, String... modes) throws IOException {
    String objects =
        Stream.of(modes)
            .map(
                "{schema: {source_schema: dbo, destination_schema: %1$s, table_configuration: {scd_type: %1$s}}}"
                    ::formatted)
            .collect(Collectors.joining(", "));
    return Files.writeString(
        folder.resolve(storage + ".yaml"),
        """
        name: huge
        connection: {url: '%s;databaseName=huge'}
        storage: %s
        smart_closure: {min_runtime: 0s,  capture_stall_after: 2h}
        engine: {parallelism: %d}
        ingestion_definition: {objects: [%s]}
        """
            .formatted(url, storage, SIZE.parallelism(), objects));
  }

  private void run(Path pipeline) throws Exception {
    assertThat(update(pipeline, "30m").exits(0).json().get("reason").asText())
        .isEqualTo("lag-converged");
  }

  /** Returns how many updates ended at their cap. One that is too short for this machine grows. */
  private int runCapped(Path pipeline, Runnable afterEach) throws Exception {
    int cutOff = 0;
    for (int seconds = SIZE.capSeconds(); ; ) {
      Result result = update(pipeline, seconds + "s");
      if (result.err().contains("NO_PROGRESS")) {
        System.out.println(result.json().get("error"));
        seconds++;
      } else if (result.exits(0).json().get("caught_up").asBoolean()) {
        return cutOff;
      } else {
        cutOff++;
        afterEach.run();
      }
    }
  }

  private Result update(Path pipeline, String cap) throws Exception {
    long started = System.nanoTime();
    try (Program program =
        new Program(
            folder,
            Program.withHeap(
                SIZE.heap(), "run", pipeline, "--max-runtime", cap, "--json", "--verbose"))) {
      Result result = program.result();
      System.out.printf(
          "%s, cap %s: exit %d after %d s, %s%n",
          pipeline.getFileName(),
          cap,
          result.status(),
          Duration.ofNanos(System.nanoTime() - started).toSeconds(),
          result.out().replaceFirst("(?s),\\s*\"finalized_until.*", ""));
      return result;
    }
  }

  private long version(String table) {
    return DeltaSnapshot.open(new LocalStorage(folder), table).orElseThrow().version();
  }

  /** For each value of v, how many rows have it and a body, which must be exactly the source's. */
  private Map<Long, Integer> tally(String table, int bodyBytes) {
    Storage storage = new LocalStorage(folder);
    DeltaSnapshot delta = DeltaSnapshot.open(storage, table).orElseThrow();
    Map<Long, Integer> counts = new HashMap<>();
    for (DataFile file : delta.files()) {
      try (DataFileReader reader =
          DataFileReader.open(storage, table, delta.schema(), file, List.of(0, 1, 2))) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          for (int row = 0; row < batch.rowCount(); row++) {
            if (!batch.column(1).isNull(row)) {
              requireNoise(
                  batch.column(1).copyBytes(row), (int) batch.column(0).getLong(row), bodyBytes);
              counts.merge(batch.column(2).getLong(row), 1, Integer::sum);
            }
          }
        }
      }
    }
    return counts;
  }

  private static void requireNoise(byte[] body, int id, int length) {
    boolean same = body.length == length;
    for (int i = 0; same && i < length; i++) {
      same = body[i] == NOISE[(id % OFFSETS + i) % NOISE.length];
    }
    if (!same) {
      throw new AssertionError("The body of row " + id + " differs from the source's");
    }
  }

  private static byte[] noise() {
    StringBuilder text = new StringBuilder();
    try {
      MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
      for (int i = 0; i < HASHES; i++) {
        text.append(
            HexFormat.of()
                .withUpperCase()
                .formatHex(sha256.digest(ByteBuffer.allocate(4).putInt(i).array())));
      }
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
    return text.toString().getBytes(StandardCharsets.US_ASCII);
  }
}
