package io.tailrace.delta;

import static io.tailrace.delta.Tables.FIELDS;
import static io.tailrace.delta.Tables.FOLDER;
import static io.tailrace.delta.Tables.append;
import static io.tailrace.delta.Tables.format;
import static io.tailrace.delta.Tables.hide;
import static io.tailrace.delta.Tables.numbered;
import static io.tailrace.delta.Tables.open;
import static io.tailrace.delta.Tables.read;
import static io.tailrace.delta.Tables.replace;
import static io.tailrace.delta.Tables.row;
import static io.tailrace.delta.Tables.rowSet;
import static io.tailrace.delta.Tables.spelled;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.event.Event;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.storage.LocalStorage;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** delta-rs and pyarrow, with their default settings, on our tables, and we on their files. */
@Tag("interop")
class DeltaRsTest {
  private static final DeltaSchema ALL_TYPES =
      DeltaSchema.of(
          Optional.empty(),
          Stream.concat(Stream.of(FIELDS.get(0)), RandomRows.FIELDS.stream()).toList(),
          Map.of());

  @TempDir Path root;
  private Storage storage;

  @BeforeEach
  void openStorage() {
    storage = new LocalStorage(root);
  }

  @Test
  void everyValueSurvivesItsCopyAndCompactionAndWeCarryOn() throws Exception {
    List<List<Object>> rows = new ArrayList<>();
    DeltaSnapshot table = null;
    for (int seed = 0; seed < 12; seed++) {
      List<List<Object>> more = randomRows(seed, rows.size(), seed == 0 ? 20_000 : 200);
      table = append(storage, table, ALL_TYPES, more);
      rows.addAll(more);
    }

    assertThat(
            python(
                """
                print(table.to_pyarrow_table().num_rows, query("select count(distinct id) from t"))
                remake_and_compact().create_checkpoint()
                """))
        .isEqualTo("22200 [[22200]]");

    table = table.latest();
    assertThat(table.state()).isEmpty();
    assertThat(table.files()).hasSize(1);
    assertThat(spelled(byId(read(storage, table)))).isEqualTo(spelled(rows));
    KeyRange range = table.keyRange(table.files().get(0), "", List.of("id")).orElseThrow();
    assertThat(range.first().toString()).isEqualTo("018000000000000000");
    replace(storage, table, ALL_TYPES, rows.subList(0, 2));
    assertThat(open(storage).state()).contains("{}");
    assertThat(python("print(query('select id from t order by id'))")).isEqualTo("[[0], [1]]");
  }

  @Test
  void aFilterOnAnyValueFindsItsRow() throws Exception {
    DeltaSnapshot table = null;
    for (int seed = 0; seed < 4; seed++) {
      table = append(storage, table, ALL_TYPES, randomRows(seed, 3L * seed, 3));
    }
    List<Object> last = new ArrayList<>(Collections.nCopies(ALL_TYPES.fields().size(), null));
    List<String> names = ALL_TYPES.fields().stream().map(Field::name).toList();
    last.set(0, 99L);
    last.set(names.indexOf("a_timestamp_ntz"), LocalDateTime.parse("2024-07-01T12:00:00.000900"));
    last.set(names.indexOf("a_decimal_38_0_"), new BigDecimal("9".repeat(38)));
    last.set(names.indexOf("a_string"), "z".repeat(100));
    table = append(storage, table, ALL_TYPES, List.of(last));
    String script =
        """
        import pyarrow.compute as pc
        whole = pq.read_table(glob.glob(path + "/*.parquet"))
        dataset = table.to_pyarrow_dataset()
        missed = set()
        for name in whole.column_names:
            for id, value in zip(whole["id"].to_pylist(), whole[name]):
                if value.is_valid and not pc.equal(value, value).as_py():
                    continue
                test = pc.field(name) == value if value.is_valid else pc.field(name).is_null()
                if id not in dataset.to_table(columns=["id"], filter=test)["id"].to_pylist():
                    missed.add(name)
        print(whole.num_rows, sorted(missed))
        for test in ["a_timestamp_ntz = '2024-07-01T12:00:00.000900'",
                     "a_decimal_38_0_ = cast('%s' as decimal(38,0))" % ("9" * 38),
                     "a_string = '%s'" % ("z" * 100)]:
            print([99] in query("select id from t where " + test))
        """;

    assertThat(python(script)).isEqualTo("13 []\nTrue\nTrue\nTrue");
    table.checkpoint(storage);
    assertThat(python(script)).isEqualTo("13 []\nTrue\nTrue\nTrue");
  }

  @Test
  void weReadTheOtherEncodingsAndCodecs() throws Exception {
    List<List<Object>> rows = randomRows(3, 0, 5000);
    DataFile ours = append(storage, null, ALL_TYPES, rows).files().get(0);
    String written =
        python(
            """
            rows = pq.read_table(glob.glob(path + "/*.parquet")[0])
            deltas = {"id": "DELTA_BINARY_PACKED", "a_integer": "DELTA_BINARY_PACKED",
                      "a_string": "DELTA_BYTE_ARRAY", "a_binary": "DELTA_LENGTH_BYTE_ARRAY",
                      "a_float": "BYTE_STREAM_SPLIT", "a_double": "BYTE_STREAM_SPLIT",
                      "a_boolean": "RLE", "a_decimal_38_0_": "DELTA_BYTE_ARRAY"}
            for name, options in dict(
                int96=dict(use_deprecated_int96_timestamps=True, compression="gzip", version="1.0"),
                second=dict(data_page_version="2.0", compression="zstd", row_group_size=700),
                deltas=dict(data_page_version="2.0", use_dictionary=False, column_encoding=deltas),
                small=dict(compression="lz4", data_page_size=500, dictionary_pagesize_limit=900,
                           write_batch_size=50, store_decimal_as_integer=True,
                           write_page_checksum=True),
            ).items():
                pq.write_table(rows, f"{path}/{name}", **options)
                print(name)
            """);

    assertThat(written.lines()).hasSize(4);
    for (String name : written.lines().toList()) {
      DataFile theirs = new DataFile(name, 0, 0, ours.rowCount(), null, Map.of(), null);
      assertThat(spelled(read(storage, ALL_TYPES, theirs))).as(name).isEqualTo(spelled(rows));
    }
  }

  @Test
  void itReadsVectorsAndMappedColumns() throws Exception {
    DeltaSchema vectors = format("delta.enableDeletionVectors", "true");
    DeltaSnapshot table = append(storage, null, vectors, numbered(0, 2));
    table = append(storage, table, vectors, numbered(2, 4));
    table =
        hide(
            storage,
            table,
            Map.of(table.files().get(0), rowSet(0), table.files().get(1), rowSet(1)));
    List<Field> fields = List.of(FIELDS.get(0), FIELDS.get(1), new Field("a,b", DataType.LONG));
    DeltaSchema mapped = DeltaSchema.of(Optional.of(vectors), fields, Map.of());
    append(storage, table, mapped, List.of(row(4L, "x", 7L)));

    assertThat(python("print(query('select id, name, \"a,b\" from t order by id'))"))
        .isEqualTo("[[1, 'name 1', None], [2, 'name 2', None], [4, 'x', 7]]");
  }

  @Test
  void itReadsMappedColumnsWithNoOtherFeature() throws Exception {
    List<Field> fields = List.of(new Field("Net Weight (kg)", DataType.LONG));
    append(storage, null, DeltaSchema.of(Optional.empty(), fields, Map.of()), List.of(row(7L)));

    assertThat(python("print(query('select \"Net Weight (kg)\" from t'))")).isEqualTo("[[7]]");
  }

  @Test
  void itReadsAndCompactsTheEventLog() throws Exception {
    EventTable events = new EventTable(storage, FOLDER);
    events.append(List.of(EventTableTest.event(1)));
    events.append(List.of(EventTableTest.event(2)));

    assertThat(
            python(
                """
                origins = table.to_pyarrow_table().sort_by("sequence")["origin"].to_pylist()
                print([list(origin.values()) for origin in origins])
                remake_and_compact()
                """))
        .isEqualTo("[['shop', 'update', 'dbo.orders'], ['shop', None, None]]");
    DeltaSnapshot remade = open(storage);
    List<Event> found = new ArrayList<>();
    List<Field> fields = remade.schema().fields();
    EventRows.read(Tables.batch(fields, read(storage, remade)), fields, found::add);
    assertThat(found).containsExactlyInAnyOrder(EventTableTest.event(1), EventTableTest.event(2));
  }

  private static List<List<Object>> randomRows(long seed, long firstId, int count) {
    List<List<Object>> rows = RandomRows.rows(new Random(seed), RandomRows.FIELDS, count);
    for (int i = 0; i < count; i++) {
      rows.get(i).add(0, firstId + i);
    }
    return rows;
  }

  private static List<List<Object>> byId(List<List<Object>> rows) {
    return rows.stream().sorted(Comparator.comparing(row -> (Long) row.get(0))).toList();
  }

  private String python(String script) throws IOException, InterruptedException {
    String prelude =
        """
        import glob, os, shutil, sys, deltalake, pyarrow as pa, pyarrow.parquet as pq
        path = sys.argv[1]
        table = deltalake.DeltaTable(path)
        def remake_and_compact():
            # delta-rs commits to no table with domain metadata, so it gets one of its own.
            rows = table.to_pyarrow_table()
            shutil.rmtree(path)
            # It cannot parse the rounded statistics that it writes for long decimals.
            options = {"delta.dataSkippingNumIndexedCols": "1"}
            for part in (rows[:1], rows[1:]):
                deltalake.write_deltalake(path, part, mode="append", configuration=options)
            remade = deltalake.DeltaTable(path)
            remade.optimize.compact()
            return remade
        def query(sql):
            rows = deltalake.QueryBuilder().register("t", table).execute(sql).read_all()
            return [list(row.values()) for row in pa.table(rows).to_pylist()]
        """;
    // The interpreter's own shutdown can abort while Arrow's threads still run.
    String ending = "\nsys.stdout.flush()\nos._exit(0)\n";
    Path errors = root.resolve("errors.txt");
    Process process =
        new ProcessBuilder(
                System.getenv().getOrDefault("TAILRACE_TEST_PYTHON", "python3"),
                "-c",
                prelude + script + ending,
                storage.location(FOLDER))
            .redirectError(errors.toFile())
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    int status = process.waitFor();
    assertThat(status).as(Files.readString(errors)).isZero();
    return output.strip();
  }
}
