package io.tailrace.pipeline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.spi.DataFile;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.parquet.ParquetReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Reads a table's change data feed as the Delta protocol tells a reader to. */
public record Feed(Lake lake, String folder) {
  /** The changes of the latest version, each as its type and these columns, or all. */
  public List<String> last(String... columns) {
    return at(lake.table(folder).version(), columns);
  }

  public List<String> at(long version, String... columns) {
    List<JsonNode> actions = actions(version);
    DeltaSchema schema = DeltaSnapshot.open(lake.storage(), folder, version).schema();
    List<String> changes = new ArrayList<>();
    actions.stream()
        .filter(action -> action.has("cdc"))
        .forEach(action -> changes.addAll(read(action.get("cdc"), schema, columns)));
    if (changes.isEmpty()) {
      for (JsonNode action : actions) {
        if (action.at("/add/dataChange").asBoolean()) {
          changes.addAll(read("insert", version, action.get("add"), columns));
        } else if (action.at("/remove/dataChange").asBoolean()) {
          changes.addAll(read("delete", version - 1, action.get("remove"), columns));
        }
      }
    }
    return changes;
  }

  /** Requires that each version's changes make it of the one before, and that none is needless. */
  public void assertReplays() {
    List<String> rows = new ArrayList<>();
    for (long version = 0; version <= lake.table(folder).version(); version++) {
      List<String> added = new ArrayList<>();
      List<String> removed = new ArrayList<>();
      for (String change : at(version)) {
        String[] parts = change.split(" ", 2);
        (parts[0].matches("insert|update_postimage") ? added : removed).add(parts[1]);
      }
      removed.forEach(row -> assertThat(rows.remove(row)).as("%s had %s", folder, row).isTrue());
      rows.addAll(added);
      assertThat(added).as("%s at %s", folder, version).noneMatch(removed::contains);
      assertThat(rows)
          .as("%s at %s", folder, version)
          .containsExactlyInAnyOrderElementsOf(lake.rowsAt(folder, version));
    }
  }

  public List<JsonNode> actions(long version) {
    try {
      byte[] commit =
          lake.storage()
              .read(String.format(Locale.ROOT, "%s/_delta_log/%020d.json", folder, version))
              .orElseThrow();
      return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(commit).readAll();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private List<String> read(String type, long version, JsonNode action, String... columns) {
    DeltaSnapshot table = DeltaSnapshot.open(lake.storage(), folder, version);
    DataFile file =
        table.files().stream()
            .filter(one -> one.uri().equals(action.get("path").asText()))
            .findFirst()
            .orElseThrow();
    return rows(file, table.schema(), names(table.schema(), columns)).stream()
        .map(row -> type + " " + row)
        .toList();
  }

  private List<String> read(JsonNode action, DeltaSchema table, String... columns) {
    String path = action.get("path").asText();
    List<Field> fields = new ArrayList<>(table.fields());
    fields.add(new Field("_change_type", DataType.STRING));
    List<String> names = new ArrayList<>(List.of("_change_type"));
    names.addAll(names(table, columns));
    try (SeekableByteChannel channel = lake.storage().open(folder + "/" + path)) {
      assertThat(channel.size()).isEqualTo(action.get("size").asLong());
      DataFile file =
          new DataFile(
              path, channel.size(), 0, ParquetReader.countRows(channel), null, Map.of(), null);
      return rows(file, DeltaSchema.of(Optional.empty(), fields, Map.of()), names).stream()
          .map(row -> row.replaceFirst(",", " "))
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static List<String> names(DeltaSchema schema, String... columns) {
    return columns.length > 0
        ? List.of(columns)
        : schema.fields().stream().map(Field::name).toList();
  }

  private List<String> rows(DataFile file, DeltaSchema schema, List<String> columns) {
    List<String> rows = new ArrayList<>();
    try (DataFileReader reader =
        DataFileReader.open(
            lake.storage(),
            folder,
            schema,
            file,
            columns.stream().map(names(schema)::indexOf).toList())) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int row = 0; row < batch.rowCount(); row++) {
          StringJoiner text = new StringJoiner(",");
          for (int column = 0; column < columns.size(); column++) {
            text.add(Lake.text(Values.get(batch.column(column), row)));
          }
          rows.add(text.toString());
        }
      }
    }
    return rows;
  }
}
