package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.sqlserver.CaptureAdmin;
import java.io.IOException;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The Chinook sample through {@code sim} and {@code run} by each method, as delta-rs reads it by
 * default.
 */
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

  private static final Pattern ENABLE_CDC =
      Pattern.compile("EXEC sys.sp_cdc_enable_table .*@source_name = N'(\\w+)'.*");

  /** The method of each table, by its name in the results. */
  private final Map<String, ReplicationMethod> methods = new LinkedHashMap<>();

  private final List<String> databases = new ArrayList<>();
  private final List<String> items = new ArrayList<>();
  private final StringBuilder script = new StringBuilder();

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void everyValueEqualsTheSourceAfterTheSnapshotAndAfterChanges(ReplicationMethod method)
      throws Exception {
    addCopy("chinook", () -> method);
    replicate();
  }

  @Test
  void soItDoesWithEveryMethodInEachOfThreeDatabases() throws Exception {
    ReplicationMethod[] all = ReplicationMethod.values();
    for (String database : List.of("chinook", "second", "third")) {
      addCopy(database, () -> all[methods.size() % all.length]);
    }
    replicate();
  }

  /** Adds the sample under that name. Each table gets only what its method needs. */
  private void addCopy(String database, Supplier<ReplicationMethod> next) throws IOException {
    assertThat(SAMPLE).as("the Chinook sample").exists();
    databases.add(database);
    String sample = Files.readString(SAMPLE).replace(" chinook;", " " + database + ";");
    script.append(
        ENABLE_CDC
            .matcher(sample)
            .replaceAll(
                found -> {
                  String table = found.group(1);
                  ReplicationMethod method = next.get();
                  methods.put(database + ".dbo." + table, method);
                  items.add(
                      "{table: {source_catalog: %s, source_schema: dbo, source_table: %s, destination_catalog: %1$s, table_configuration: {%s}}}"
                          .formatted(
                              database,
                              table,
                              method == ReplicationMethod.CURSOR
                                  ? "exclude_columns: [rv], query_based_connector_config: {cursor_columns: [rv], hard_deletion_sync_min_interval_in_seconds: 0}"
                                  : "replication_method: " + method));
                  return switch (method) {
                    case CDC -> found.group();
                    case CHANGE_TRACKING ->
                        "%s\nGO\nALTER TABLE dbo.%s ENABLE CHANGE_TRACKING;"
                            .formatted(CaptureAdmin.trackDatabase(), table);
                    case CURSOR -> "ALTER TABLE dbo.%s ADD rv rowversion;".formatted(table);
                    case FULL_TABLE -> "";
                  };
                }));
  }

  private void replicate() throws Exception {
    Path init = Files.writeString(folder.resolve("init.sql"), script);
    try (Program sim =
        new Program(folder, "sim", "--port", 0, "--init", init, "--scan-interval", "200ms")) {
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
              ingestion_definition: {objects: [%s]}
              smart_closure: {min_runtime: 1s}
              """
                  .formatted(url, String.join(", ", items)));
      try (Connection connection = DriverManager.getConnection(url, "sa", "tailrace");
          Statement source = connection.createStatement()) {
        JsonNode first = Result.of("run", pipeline, "--json").exits(0).json();
        assertThat(first.get("tables")).hasSize(11 * databases.size());
        methods.forEach(
            (table, method) ->
                assertThat(first.get("tables").get(table).get("method").asText())
                    .isEqualTo(method.name()));
        assertThat(first.get("rows").asLong()).isEqualTo(15_607L * databases.size());
        assertLakeEquals(source);

        for (String database : databases) {
          source.execute("USE " + database);
          // So that no two databases are alike.
          source.execute("UPDATE dbo.Album SET Title = DB_NAME() WHERE AlbumId = 1");
          for (String change : CHANGES.lines().toList()) {
            source.execute(change);
          }
        }
        assertThat(Result.of("run", pipeline, "--json").exits(0).json().get("rows").asLong())
            .isPositive();
        assertLakeEquals(source);

        assertThat(Result.of("run", pipeline, "--json").exits(0).json().get("tables"))
            .filteredOn(table -> table.get("method").asText().matches("CDC|CHANGE_TRACKING"))
            .allMatch(table -> table.get("rows").asLong() == 0);
        assertLakeEquals(source);
      }
    }
  }

  private void assertLakeEquals(Statement source) throws Exception {
    for (String database : databases) {
      source.execute("USE " + database);
      assertLakeEquals(source, folder.resolve("lake/" + database + "/dbo"));
    }
  }

  private static void assertLakeEquals(Statement source, Path tables) throws Exception {
    String python = System.getenv().getOrDefault("TAILRACE_TEST_PYTHON", "python3");
    Process dump =
        new ProcessBuilder(python, "-c", DUMP, tables.toString())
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
          if (columns.getColumnName(i).equals("rv")) {
            continue;
          }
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
