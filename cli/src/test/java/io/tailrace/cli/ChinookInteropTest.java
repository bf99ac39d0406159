package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Chinook sample through {@code sim} and {@code run}, as delta-rs reads it by default. */
@Tag("full")
class ChinookInteropTest {
  private static final Path SAMPLE =
      Path.of(System.getProperty("tailrace.root"), "../shared/data/chinook.sql");

  private static final String DUMP =
      """
      import datetime, json, pathlib, sys
      from deltalake import DeltaTable

      def text(value):
          if isinstance(value, datetime.datetime):
              return value.isoformat(timespec="microseconds")
          return None if value is None else str(value)

      print(json.dumps({
          folder.name: [{name: text(value) for name, value in row.items()}
                        for row in DeltaTable(str(folder)).to_pyarrow_table().to_pylist()]
          for folder in pathlib.Path(sys.argv[1]).iterdir()}), flush=True)
      """;

  private static final String CHANGES =
      """
      INSERT INTO dbo.Artist (ArtistId, Name) VALUES (9001, N'Ólafur 雪'), (9002, NULL);
      UPDATE dbo.Track SET UnitPrice = UnitPrice + 0.10, Composer = NULL WHERE TrackId % 7 = 0;
      UPDATE dbo.Invoice SET InvoiceDate = DATEADD(day, 1, InvoiceDate) WHERE InvoiceId < 20;
      UPDATE dbo.InvoiceLine SET InvoiceLineId = InvoiceLineId + 1;
      UPDATE dbo.PlaylistTrack SET PlaylistId = 99 WHERE PlaylistId = 3;
      DELETE FROM dbo.PlaylistTrack WHERE PlaylistId = 8 AND TrackId > 1000;
      DELETE FROM dbo.Genre;
      EXEC sys.sp_cdc_scan;
      """;

  @TempDir Path folder;

  @Test
  void everyValueEqualsTheSourceAfterTheSnapshotAndAfterChanges() throws Exception {
    assertThat(SAMPLE).as("the Chinook sample").exists();
    try (Program sim =
        new Program(folder, "sim", "--port", 0, "--init", SAMPLE, "--scan-interval", "200ms")) {
      String url =
          "jdbc:sqlserver://%s;databaseName=chinook;trustServerCertificate=true"
              .formatted(sim.await("listening on (\\S+)\n").group(1));
      Path pipeline =
          Files.writeString(
              folder.resolve("pipeline.yaml"),
              """
              name: chinook
              connection: {url: "%s", user: sa, password: tailrace}
              storage: lake
              ingestion_definition: {objects: [{schema: {source_schema: dbo}}]}
              smart_closure: {min_runtime: 1s}
              """
                  .formatted(url));
      try (Connection connection = DriverManager.getConnection(url, "sa", "tailrace");
          Statement source = connection.createStatement()) {
        JsonNode first = Result.of("run", pipeline, "--json").exits(0).json();
        assertThat(first.get("tables")).hasSize(11);
        assertThat(first.get("rows").asLong()).isEqualTo(15_607);
        assertLakeEquals(source);

        for (String change : CHANGES.lines().toList()) {
          source.execute(change);
        }
        assertThat(Result.of("run", pipeline, "--json").exits(0).json().get("rows").asLong())
            .isPositive();
        assertLakeEquals(source);

        assertThat(Result.of("run", pipeline, "--json").exits(0).json().get("rows").asLong())
            .isZero();
      }
    }
  }

  private void assertLakeEquals(Statement source) throws Exception {
    String python = System.getenv().getOrDefault("TAILRACE_TEST_PYTHON", "python3");
    Process dump =
        new ProcessBuilder(python, "-c", DUMP, folder.resolve("lake/dbo").toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    JsonNode lake = new ObjectMapper().readTree(dump.getInputStream());
    assertThat(lake).hasSize(11);
    for (Map.Entry<String, JsonNode> table : lake.properties()) {
      assertThat(table.getValue().valueStream().map(JsonNode::toString).sorted().toList())
          .as(table.getKey())
          .isEqualTo(sortedRows(source, table.getKey()));
    }
  }

  private static List<String> sortedRows(Statement source, String table) throws SQLException {
    DateTimeFormatter micros = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS");
    ObjectMapper json = new ObjectMapper();
    List<String> rows = new ArrayList<>();
    try (ResultSet result = source.executeQuery("SELECT * FROM dbo." + table)) {
      ResultSetMetaData columns = result.getMetaData();
      while (result.next()) {
        var row = json.createObjectNode();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          boolean isTime =
              columns.getColumnType(i) == java.sql.Types.TIMESTAMP && result.getObject(i) != null;
          row.put(
              columns.getColumnName(i),
              isTime
                  ? micros.format(result.getObject(i, LocalDateTime.class))
                  : result.getString(i));
        }
        rows.add(row.toString());
      }
    }
    return rows.stream().sorted().toList();
  }
}
