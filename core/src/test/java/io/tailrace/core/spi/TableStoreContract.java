package io.tailrace.core.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.TableStore.AllRows;
import io.tailrace.core.spi.TableStore.AroundKeys;
import io.tailrace.core.spi.TableStore.FileReader;
import io.tailrace.core.spi.TableStore.FileWriter;
import io.tailrace.core.spi.TableStore.OnlyRows;
import io.tailrace.core.spi.TableStore.RowChoice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What the engine relies on in every {@link TableStore}. Each test needs an empty one. */
public abstract class TableStoreContract {
  private static final String TABLE = "dbo/orders";
  private static final String KEY_LAYOUT = "by-id";
  private static final Field ID = new Field("id", DataType.LONG);
  private static final Field NEGATED = new Field("negated", DataType.LONG);
  private static final Duration PAST_RETENTION = Duration.ofDays(400);

  /** The same one throughout a test. */
  protected abstract TableStore store();

  /** The storage that holds the store's data files. */
  protected abstract Storage storage();

  /** The time by which the store dates its files. */
  protected abstract Instant now();

  @Test
  void aFolderWithNoCommitHasNoTable() {
    write(TABLE, 1);

    assertThat(store().load(TABLE)).isEmpty();
    assertThat(store().load(TABLE, 0)).isEmpty();
  }

  @Test
  void onlyFilesThatTheStoreDidNotWriteAreForeign() throws IOException {
    assertThat(store().holdsForeignFiles(TABLE)).isFalse();
    write(TABLE, 1);
    assertThat(store().holdsForeignFiles(TABLE)).isFalse();
    storage().replace(TABLE + "/part-0.parquet", new byte[1]);
    assertThat(store().holdsForeignFiles(TABLE)).isTrue();
  }

  @Test
  void schemaFilesAndStateAreCommittedTogether() {
    DataFile file = write(TABLE, 1, 2);
    TableSnapshot committed = commit(null, adding("{\"at\":1}", file));

    for (TableSnapshot table : List.of(committed, store().load(TABLE).orElseThrow())) {
      assertThat(table.version()).isZero();
      assertThat(table.state()).contains("{\"at\":1}");
      assertThat(table.schema()).isEqualTo(schema());
      assertThat(table.files()).containsExactly(file);
      assertThat(ids(table)).containsExactly(1L, 2L);
    }
  }

  @Test
  void aCommitOnAnOlderVersionChangesNothing() {
    TableSnapshot first = append(null, 1);
    append(first, 2);
    TableChange late = adding("{\"late\":true}", write(TABLE, 3));

    assertThat(store().commit(TABLE, Optional.of(first), late)).isEmpty();
    assertThat(store().commit(TABLE, Optional.empty(), late)).isEmpty();
    assertThat(first.latest().state()).contains("{}");
    assertThat(ids(first.latest())).containsExactly(1L, 2L);
  }

  @Test
  void oneOfSeveralWritersWinsEachVersion() throws Exception {
    for (int version = 0; version < 5; version++) {
      Optional<TableSnapshot> base = store().load(TABLE);
      List<TableSnapshot> winners =
          atOnce(4, writer -> store().commit(TABLE, base, adding("{\"by\":" + writer + "}")))
              .stream()
              .flatMap(Optional::stream)
              .toList();

      assertThat(winners).extracting(TableSnapshot::version).containsExactly((long) version);
      assertThat(store().load(TABLE).orElseThrow().state()).isEqualTo(winners.get(0).state());
    }
  }

  @Test
  void manyTablesCommitSideBySide() throws Exception {
    int tables = 64;
    atOnce(
        tables,
        number -> {
          String folder = "dbo/t" + number;
          Optional<TableSnapshot> first =
              store().commit(folder, Optional.empty(), adding("{}", write(folder, number)));
          return store().commit(folder, first, adding("{}", write(folder, tables + number)));
        });

    for (long number = 0; number < tables; number++) {
      String folder = "dbo/t" + number;
      assertThat(ids(folder, store().load(folder).orElseThrow()))
          .containsExactly(number, tables + number);
    }
  }

  @Test
  void aSnapshotStaysAsItWasAndOldVersionsLoad() {
    TableSnapshot first = append(null, 1);
    assertThat(first.latest()).isSameAs(first);
    replace(first, 2);

    assertThat(ids(first)).containsExactly(1L);
    assertThat(first.latest().version()).isEqualTo(1);
    assertThat(ids(store().load(TABLE, 0).orElseThrow())).containsExactly(1L);
    assertThat(ids(store().load(TABLE, 1).orElseThrow())).containsExactly(2L);
    assertThat(store().load(TABLE, 2)).isEmpty();
  }

  @Test
  void aNewColumnIsNullInOlderFiles() {
    TableSnapshot table = append(null, 7);
    TableSchema wider =
        table.schema().evolve(List.of(new Field("added", DataType.LONG), ID), Map.of());
    commit(table, new TableChange(wider, List.of(), List.of(), Map.of(), "{}", true, "WRITE"));

    assertThat(table.latest().schema()).isEqualTo(wider);
    assertThat(read(TABLE, wider, table.files().get(0), List.of(0, 1), new AllRows()))
        .containsExactly(Arrays.asList(null, 7L, 0L));
  }

  @Test
  void aReaderGivesTheChosenColumnsAndRowsWithTheirPlaces() {
    DataFile file = write(TABLE, 10, 20, 30);

    assertThat(read(TABLE, schema(), file, List.of(1, 0), new OnlyRows(places(0, 2))))
        .containsExactly(List.of(-10L, 10L, 0L), List.of(-30L, 30L, 2L));
    assertThat(read(TABLE, schema(), file, List.of(0), new OnlyRows(places()))).isEmpty();
  }

  @Test
  void theRowsAroundKeysHoldThoseKeysInAnyLayout() {
    DataFile file = write(TABLE, LongStream.range(0, 1000).toArray());

    for (String layout : List.of(KEY_LAYOUT, "another")) {
      RowChoice around = new AroundKeys(layout, keys(0, 64, 999, 5000));
      assertThat(read(TABLE, schema(), file, List.of(0), around))
          .contains(List.of(0L, 0L), List.of(64L, 64L), List.of(999L, 999L));
    }
  }

  @Test
  void aSortedFileKnowsItsKeyRange() {
    append(null, 3, 5, 9);
    TableSnapshot table = store().load(TABLE).orElseThrow();

    assertThat(table.keyRange(table.files().get(0), KEY_LAYOUT, List.of("id")))
        .contains(KeyRange.of(keys(3, 9)));
  }

  @Test
  void deletedRowsAddUpAndNoChoiceShowsThem() {
    TableSnapshot table = delete(delete(append(null, 10, 20, 30), 0), 2);
    DataFile file = store().load(TABLE).orElseThrow().files().get(0);

    assertThat(table.files()).containsExactly(file);
    assertThat(file.rowCount()).isEqualTo(3);
    assertThat(file.liveRowCount()).isEqualTo(1);
    for (RowChoice choice :
        List.of(
            new AllRows(), new OnlyRows(places(0, 1)), new AroundKeys(KEY_LAYOUT, keys(10, 20)))) {
      assertThat(read(TABLE, schema(), file, List.of(0), choice)).containsExactly(List.of(20L, 1L));
    }
    assertThat(ids(store().load(TABLE, 1).orElseThrow())).containsExactly(20L, 30L);
  }

  @Test
  void aFileWhoseLastRowIsDeletedLeavesTheTable() {
    assertThat(delete(delete(append(null, 10, 20), 0), 1).files()).isEmpty();
    assertThat(store().load(TABLE).orElseThrow().files()).isEmpty();
  }

  @Test
  void aFileWrittenElsewhereIsCommittedAfterACopy() throws IOException {
    DataFile file = write("staging", 1);
    storage().copy("staging/" + file.path(), TABLE + "/" + file.path());
    storage().delete("staging");

    assertThat(ids(commit(null, adding("{}", file)))).containsExactly(1L);
  }

  @Test
  void anUnfinishedFileLeavesNothing() throws IOException {
    try (FileWriter writer = store().write(TABLE, schema())) {
      writer.write(rows(1));
    }

    assertThat(storage().list(TABLE)).isEmpty();
  }

  @Test
  void expiryKeepsWhatTheRetentionKeeps() {
    TableSnapshot first = append(null, 1);
    DataFile uncommitted = write(TABLE, 3);
    TableSnapshot second = replace(first, 2);

    store().expire(TABLE, second.version(), now(), new Cancellation());

    assertThat(ids(store().load(TABLE, 0).orElseThrow())).containsExactly(1L);
    assertThat(ids(commit(second, adding("{}", uncommitted)))).containsExactly(2L, 3L);
  }

  @Test
  void expiryDeletesOldFilesButKeepsEveryVersionFromTheGivenOne() {
    List<DataFile> files = new ArrayList<>();
    TableSnapshot table = null;
    for (long version = 0; version < 25; version++) {
      table = version % 2 == 0 ? replace(table, version, version + 1) : delete(table, 0);
      files.add(table.files().get(0));
    }

    store().expire(TABLE, 13, now().plus(PAST_RETENTION), new Cancellation());

    assertThat(files.subList(0, 12)).noneMatch(this::exists);
    for (long version = 13; version < 25; version++) {
      assertThat(ids(store().load(TABLE, version).orElseThrow()))
          .isEqualTo(version % 2 == 0 ? List.of(version, version + 1) : List.of(version));
    }
    assertThat(ids(append(table, 99))).containsExactly(24L, 25L, 99L);
  }

  @Test
  void expiryRunsBesideCommits() throws Exception {
    TableSnapshot first = append(null, 0);
    atOnce(
        2,
        role -> {
          TableSnapshot table = first;
          for (int round = 1; round <= 25; round++) {
            if (role == 0) {
              table = replace(table, round);
            } else {
              store().expire(TABLE, first.latest().version(), now(), new Cancellation());
            }
          }
          return table;
        });

    assertThat(ids(first.latest())).containsExactly(25L);
  }

  @Test
  void aCancelledExpirySaysSoAndDeletesNothing() {
    TableSnapshot first = append(null, 1);
    replace(first, 2);
    Cancellation cancelled = new Cancellation();
    cancelled.cancel();

    assertThatThrownBy(() -> store().expire(TABLE, 1, now().plus(PAST_RETENTION), cancelled))
        .isInstanceOf(Cancellation.Cancelled.class);
    assertThat(ids(first)).containsExactly(1L);
  }

  private TableSchema schema() {
    return store()
        .emptySchema()
        .evolve(List.of(ID, NEGATED), Map.of("delta.enableDeletionVectors", "true"));
  }

  private static Vector longs(LongStream values) {
    Vector column = new Vector(DataType.LONG);
    values.forEach(column::addLong);
    return column;
  }

  private static Vector keys(long... ids) {
    return KeyEncoder.encode(List.of(longs(LongStream.of(ids))));
  }

  private static ColumnBatch rows(long... ids) {
    return new ColumnBatch(
        List.of(longs(LongStream.of(ids)), longs(LongStream.of(ids).map(id -> -id)), keys(ids)));
  }

  private static RowSet places(long... places) {
    RowSet rows = new RowSet();
    LongStream.of(places).forEach(rows::add);
    return rows;
  }

  private DataFile write(String directory, long... ids) {
    try (FileWriter writer = store().write(directory, schema())) {
      writer.writeSorted(rows(ids));
      return writer.finishSorted(KEY_LAYOUT);
    }
  }

  private TableChange adding(String state, DataFile... files) {
    return new TableChange(schema(), List.of(files), List.of(), Map.of(), state, true, "WRITE");
  }

  private TableSnapshot commit(TableSnapshot base, TableChange change) {
    return store().commit(TABLE, Optional.ofNullable(base), change).orElseThrow();
  }

  private TableSnapshot append(TableSnapshot base, long... ids) {
    return commit(base, adding("{}", write(TABLE, ids)));
  }

  private TableSnapshot replace(TableSnapshot base, long... ids) {
    List<DataFile> added = List.of(write(TABLE, ids));
    List<DataFile> removed = base == null ? List.of() : base.files();
    return commit(base, new TableChange(schema(), added, removed, Map.of(), "{}", true, "MERGE"));
  }

  /** Deletes a row of the table's only file. */
  private TableSnapshot delete(TableSnapshot base, long place) {
    Map<DataFile, RowSet> deleted = Map.of(base.files().get(0), places(place));
    return commit(
        base, new TableChange(schema(), List.of(), List.of(), deleted, "{}", true, "MERGE"));
  }

  private boolean exists(DataFile file) {
    try {
      return storage().find(TABLE + "/" + file.path()).isPresent();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Long> ids(TableSnapshot table) {
    return ids(TABLE, table);
  }

  private List<Long> ids(String folder, TableSnapshot table) {
    return table.files().stream()
        .flatMap(file -> read(folder, table.schema(), file, List.of(0), new AllRows()).stream())
        .map(row -> row.get(0))
        .sorted()
        .toList();
  }

  private List<List<Long>> read(
      String folder, TableSchema schema, DataFile file, List<Integer> columns, RowChoice choice) {
    List<List<Long>> rows = new ArrayList<>();
    try (FileReader reader = store().read(folder, schema, file, columns, choice)) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int row = 0; row < batch.rowCount(); row++) {
          List<Long> values = new ArrayList<>();
          for (Vector column : batch.columns()) {
            values.add(column.isNull(row) ? null : column.getLong(row));
          }
          rows.add(values);
        }
      }
    }
    return rows;
  }

  private static <T> List<T> atOnce(int count, IntFunction<T> work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(count);
    List<Callable<T>> calls =
        IntStream.range(0, count)
            .<Callable<T>>mapToObj(
                number ->
                    () -> {
                      start.await();
                      return work.apply(number);
                    })
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(calls)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }
}
