package io.tailrace.delta;

import static io.tailrace.delta.Tables.FIELDS;
import static io.tailrace.delta.Tables.FOLDER;
import static io.tailrace.delta.Tables.PLAIN;
import static io.tailrace.delta.Tables.adding;
import static io.tailrace.delta.Tables.append;
import static io.tailrace.delta.Tables.commit;
import static io.tailrace.delta.Tables.format;
import static io.tailrace.delta.Tables.hide;
import static io.tailrace.delta.Tables.numbered;
import static io.tailrace.delta.Tables.open;
import static io.tailrace.delta.Tables.read;
import static io.tailrace.delta.Tables.replace;
import static io.tailrace.delta.Tables.row;
import static io.tailrace.delta.Tables.rowSet;
import static io.tailrace.delta.Tables.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableChange;
import io.tailrace.storage.LocalStorage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaTableTest {
  private static final DeltaSchema VECTORS = format("delta.enableDeletionVectors", "true");

  @TempDir Path root;
  private Storage storage;

  @BeforeEach
  void openStorage() {
    storage = new LocalStorage(root.resolve("my lake 100% %20"));
  }

  @Test
  void commitsRowsAndStateTogether() {
    assertThat(DeltaSnapshot.open(storage, FOLDER)).isEmpty();
    DeltaSnapshot first = commit(storage, null, adding(PLAIN, "{\"at\":1}"));
    DataFile file = write(storage, PLAIN, numbered(0, 3));
    DeltaSnapshot second = commit(storage, first, adding(PLAIN, "{\"at\":\"é\"}", file));

    DeltaSnapshot opened = open(storage);
    assertThat(opened.version()).isEqualTo(1);
    assertThat(opened.state()).contains("{\"at\":\"é\"}");
    assertThat(opened.schema()).isEqualTo(PLAIN);
    assertThat(opened.files()).isEqualTo(second.files()).containsExactly(file);
    assertThat(read(storage, opened)).isEqualTo(numbered(0, 3));
    assertThat(DeltaSnapshot.open(storage, FOLDER, 0).files()).isEmpty();
    assertThat(second.latest()).isSameAs(second);
    assertThat(first.latest().state()).isEqualTo(second.state());
    assertThat(opened.head().definition().protocol().getWriterFeatures())
        .containsExactly("domainMetadata");
    assertThat(opened.head().definition().protocol().getMinReaderVersion()).isEqualTo(1);
  }

  @Test
  void aCommitOnAnOldVersionLoses() {
    DeltaSnapshot base = append(storage, null, PLAIN, numbered(0, 1));
    append(storage, base, PLAIN, numbered(1, 2));
    TableChange late = adding(PLAIN, "late", write(storage, PLAIN, numbered(1, 2)));

    assertThat(DeltaSnapshot.commit(storage, FOLDER, Optional.of(base), late)).isEmpty();
    assertThat(DeltaSnapshot.commit(storage, FOLDER, Optional.empty(), late)).isEmpty();
    assertThat(read(storage, open(storage))).containsExactlyInAnyOrderElementsOf(numbered(0, 2));
  }

  @Test
  void aTableMadeAnewIsNotMistakenForTheOldOne() throws IOException {
    DeltaSnapshot old = append(storage, null, PLAIN, numbered(0, 1));
    storage.delete(FOLDER);
    append(storage, null, PLAIN, numbered(5, 6));

    assertThat(DeltaSnapshot.commit(storage, FOLDER, Optional.of(old), adding(PLAIN, "{}")))
        .isEmpty();
    assertThat(read(storage, old.latest())).isEqualTo(numbered(5, 6));
  }

  @Test
  void findsOutWhetherAFailedCommitHappened() {
    Predicate<String> committing = call -> call.startsWith("createExclusively");
    Storage early = FaultyStorage.failing(storage, committing, call -> false);
    Storage late = FaultyStorage.failing(storage, call -> false, committing);

    assertThatThrownBy(() -> append(early, null, PLAIN, numbered(0, 1)))
        .isInstanceOf(UncheckedIOException.class);
    assertThat(DeltaSnapshot.open(storage, FOLDER)).isEmpty();
    assertThat(append(late, null, PLAIN, numbered(0, 1)).version()).isZero();
    assertThat(read(storage, open(storage))).isEqualTo(numbered(0, 1));
  }

  @Test
  void aWarmCommitSyncsItsFilesFirstAndNeverListsTheLog() {
    List<String> calls = new ArrayList<>();
    Storage watched = FaultyStorage.failing(storage, call -> !calls.add(call), call -> false);
    DeltaSnapshot table = append(watched, null, PLAIN, numbered(0, 1));
    calls.clear();

    replace(watched, table.latest(), PLAIN, numbered(1, 2)).files();

    assertThat(calls.stream().map(call -> call.split(" ", -1)[0]))
        .containsSubsequence("create", "sync", "createExclusively")
        .doesNotContain("list");
  }

  @Test
  void aCheckpointAloneHoldsFilesTagsVectorsAndState() throws IOException {
    KeyRange keys = new KeyRange(Key.parse("0102"), Key.parse("0103"));
    DataFile tagged = write(storage, VECTORS, numbered(0, 3)).withKeys("layout", keys);
    DeltaSnapshot table = commit(storage, null, adding(VECTORS, "{}", tagged));
    table = hide(storage, table, Map.of(tagged, rowSet(0)));
    for (int id = 3; table.version() < 10; id++) {
      DataFile file = write(storage, VECTORS, numbered(id, id + 1));
      table = commit(storage, table, adding(VECTORS, "state " + id, file));
    }
    for (int version = 0; version < 10; version++) {
      storage.delete(commitPath(version));
    }

    DeltaSnapshot opened = open(storage);
    assertThat(opened.state()).contains("state 11");
    assertThat(opened.files()).containsExactlyInAnyOrderElementsOf(table.files());
    assertThat(opened.files().stream().flatMap(file -> file.keys("layout").stream()))
        .containsExactly(keys);
    assertThat(read(storage, opened)).containsExactlyInAnyOrderElementsOf(numbered(1, 12));
    assertThat(DeltaSnapshot.commit(storage, FOLDER, Optional.empty(), adding(PLAIN, "{}")))
        .isEmpty();
  }

  @Test
  void aFailureAtAnyStepOfACheckpointLosesNothing() throws IOException {
    DeltaSchema format = format("delta.checkpointInterval", "2");
    for (int step = 1; ; step++) {
      storage.delete(FOLDER);
      DeltaSnapshot base = append(storage, null, format, numbered(0, 1));
      base = append(storage, base, format, numbered(1, 2));
      AtomicBoolean committed = new AtomicBoolean();
      AtomicInteger left = new AtomicInteger(step);
      Storage faulty =
          FaultyStorage.failing(
              storage,
              call -> {
                boolean fails =
                    committed.get() && !call.startsWith("location") && left.decrementAndGet() == 0;
                committed.compareAndSet(false, call.startsWith("createExclusively"));
                return fails;
              },
              call -> false);

      append(faulty, base, format, numbered(2, 3));

      assertThat(read(storage, open(storage))).containsExactlyInAnyOrderElementsOf(numbered(0, 3));
      if (left.get() > 0) {
        assertThat(step).isGreaterThan(5);
        assertThat(storage.find(FOLDER + "/_delta_log/_last_checkpoint")).isPresent();
        return;
      }
    }
  }

  @Test
  void vectorsAddUpAndAnEmptiedFileIsRemoved() {
    DataFile small = write(storage, VECTORS, numbered(0, 2));
    DataFile large = write(storage, VECTORS, numbered(2, 100_000));
    DeltaSnapshot table = commit(storage, null, adding(VECTORS, "{}", small, large));
    table = hide(storage, table, Map.of(small, rowSet(0), large, rowSet(0, 99_997)));
    assertThat(read(storage, open(storage))).hasSize(99_997);

    table =
        hide(
            storage,
            table,
            table.files().stream().collect(Collectors.toMap(file -> file, file -> rowSet(1))));

    assertThat(open(storage).files()).isEqualTo(table.files()).hasSize(1);
    assertThat(table.files().get(0).liveRowCount()).isEqualTo(99_995);
    assertThat(table.files().get(0).statistics()).contains("\"tightBounds\":false");
    assertThat(read(storage, open(storage))).isEqualTo(numbered(4, 99_999));
  }

  @Test
  void refusesAChangeThatDoesNotFitItsBase() {
    DeltaSnapshot first = append(storage, null, VECTORS, numbered(0, 3));
    DataFile stale = first.files().get(0);
    DeltaSnapshot table = hide(storage, first, Map.of(stale, rowSet(0)));
    DeltaSchema retyped =
        DeltaSchema.of(Optional.of(VECTORS), List.of(new Field("id", DataType.STRING)), Map.of());

    assertThatThrownBy(() -> hide(storage, table, Map.of(stale, rowSet(1))))
        .hasMessageContaining("not in this version");
    assertThatThrownBy(() -> hide(storage, table, Map.of(table.files().get(0), rowSet(3))))
        .hasMessageContaining("no such row");
    assertThatThrownBy(() -> commit(storage, table, adding(retyped, "{}")))
        .hasMessageContaining("replace every file");
    assertThat(open(storage).version()).isEqualTo(1);
  }

  @Test
  void addsColumnsAndTheirFeaturesInOneCommit() {
    DeltaSnapshot table = append(storage, null, PLAIN, numbered(0, 1));
    List<Field> fields =
        List.of(new Field("Net Weight (kg)", DataType.TIMESTAMP_NTZ), FIELDS.get(1), FIELDS.get(0));
    DeltaSchema wider = DeltaSchema.of(Optional.of(table.schema()), fields, Map.of());
    LocalDateTime time = LocalDateTime.of(1, 1, 1, 0, 0);
    append(storage, table, wider, List.of(row(time, "b", 1L)));

    DeltaSnapshot opened = open(storage);
    assertThat(read(storage, opened))
        .containsExactlyInAnyOrder(row(null, "name 0", 0L), row(time, "b", 1L));
    assertThat(DeltaSchema.of(Optional.of(opened.schema()), fields, Map.of())).isEqualTo(wider);
    assertThat(opened.head().definition().protocol().getWriterFeatures())
        .containsExactlyInAnyOrder("domainMetadata", "columnMapping", "timestampNtz");
    assertThat(opened.head().definition().metadata().getId())
        .isEqualTo(table.head().definition().metadata().getId());
  }

  @Test
  void aMappedColumnThatIsDroppedAndAddedAgainIsEmpty() {
    DeltaSchema mapped = format("delta.columnMapping.mode", "name");
    DeltaSnapshot table = append(storage, null, mapped, numbered(0, 1));
    DeltaSchema narrow = DeltaSchema.of(Optional.of(mapped), FIELDS.subList(0, 1), Map.of());
    table = commit(storage, table, adding(narrow, "{}"));
    commit(storage, table, adding(DeltaSchema.of(Optional.of(narrow), FIELDS, Map.of()), "{}"));

    assertThat(read(storage, open(storage))).containsExactly(row(0L, null));
  }

  @Test
  void widensATypeWithItsFiles() {
    DeltaSchema narrow =
        DeltaSchema.of(Optional.empty(), List.of(new Field("id", DataType.SHORT)), Map.of());
    DeltaSnapshot table = append(storage, null, narrow, List.of(row((short) 1)));
    replace(storage, table, DeltaSchema.of(Optional.of(narrow), FIELDS, Map.of()), numbered(1, 2));

    assertThat(read(storage, open(storage))).isEqualTo(numbered(1, 2));
  }

  @Test
  void aPropertyAllowsOnlyAppends() {
    String key = "delta.appendOnly";
    DeltaSchema format = format(key, "true");
    DeltaSnapshot table = append(storage, null, format, numbered(0, 1));

    assertThatThrownBy(() -> replace(storage, table, format, numbered(1, 2)))
        .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_PIPELINE)
        .hasMessageContaining(key);
  }

  @ParameterizedTest
  @CsvSource({
    "delta.enableRowTracking,true",
    "delta.enableInCommitTimestamps,true",
    "delta.checkpointPolicy,v2",
    "delta.feature.clustering,supported",
    "delta.feature.nonsense,supported",
    "delta.checkpointInterval,0",
    "delta.checkpointInterval,often",
    "delta.logRetentionDuration,a while",
    "delta.enableDeletionVectors,yes",
    "delta.columnMapping.mode,id",
    "delta.columnMapping.maxColumnId,7",
    "delta.parquet.compression.codec,lzo",
    "delta.constraints.positive,id > 0",
    "delta.targetFileSize,large",
    "delta.nonsense,1"
  })
  void refusesAPropertyByName(String key, String value) {
    assertThatThrownBy(() -> format(key, value))
        .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_PIPELINE)
        .hasMessageContaining(key);
  }

  @Test
  void refusesNamesThatDifferOnlyInCase() {
    List<Field> fields = List.of(new Field("val", DataType.LONG), new Field("Val", DataType.LONG));
    assertThatThrownBy(() -> DeltaSchema.of(Optional.empty(), fields, Map.of()))
        .hasFieldOrPropertyWithValue("code", ErrorCode.NAME_COLLISION)
        .hasMessageContaining("val and Val");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"partitionColumns\":[] | \"partitionColumns\":[\"name\"] | partitions",
        "[\"domainMetadata\"] | [\"domainMetadata\",\"rowTracking\"] | DROP FEATURE rowTracking",
        "\\\"nullable\\\":true | \\\"nullable\\\":false | ALTER COLUMN id DROP NOT NULL",
        "\\\"long\\\" | \\\"byte\\\" | column id"
      })
  void opensButDoesNotWriteATableThatItCannotHonour(String from, String to, String named)
      throws IOException {
    commit(storage, null, adding(PLAIN, "{}"));
    editFirstCommit(text -> text.replace(from, to).replace("\"tailrace\"", "\"other\""));

    DeltaSnapshot foreign = open(storage);
    assertThat(foreign.state()).isEmpty();
    assertThatThrownBy(() -> commit(storage, foreign, adding(PLAIN, "{}")))
        .hasFieldOrPropertyWithValue("code", ErrorCode.TABLE_UNSUPPORTED)
        .hasMessageContaining(named);
  }

  @Test
  void readsAndRemovesAFileWithAnEscapedNameAndNoStatistics() throws IOException {
    DataFile file = write(storage, PLAIN, numbered(0, 3));
    storage.copy(FOLDER + "/" + file.path(), FOLDER + "/a b%.parquet");
    DataFile bare = new DataFile("a%20b%25.parquet", file.sizeBytes(), 0, 3, null, Map.of(), null);
    commit(storage, null, adding(PLAIN, "{}", bare));

    assertThat(read(storage, open(storage))).isEqualTo(numbered(0, 3));
    replace(storage, open(storage), PLAIN, numbered(7, 8));
    assertThat(read(storage, open(storage))).isEqualTo(numbered(7, 8));
  }

  @Test
  void aDamagedLogIsNamedWithoutItsValues() throws IOException {
    append(storage, null, PLAIN, numbered(0, 1));
    editFirstCommit(text -> text.substring(0, text.length() - 10));

    assertThatThrownBy(() -> open(storage).files())
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED)
        .hasMessageContaining(storage.location(FOLDER))
        .hasMessageNotContaining("name 0");
  }

  @Test
  void aDamagedDeletionVectorIsDamage() throws IOException {
    DeltaSnapshot table = append(storage, null, VECTORS, numbered(0, 3));
    DeltaSnapshot hidden = hide(storage, table, Map.of(table.files().get(0), rowSet(1)));
    String path = hidden.log().pathOf(hidden.files().get(0).deletionVector()).orElseThrow();
    byte[] vector = storage.read(path).orElseThrow();
    vector[vector.length - 1] ^= 1;
    storage.replace(path, vector);

    assertThatThrownBy(() -> read(storage, hidden))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "open"})
  void anUnknownFailureDoesNotAdviseDeletingTheTable(String failingCall) {
    append(storage, null, PLAIN, numbered(0, 1));
    Storage buggy =
        FaultyStorage.failing(
            storage,
            call -> {
              if (call.startsWith(failingCall)) {
                throw new IllegalStateException("a bug");
              }
              return false;
            },
            call -> false);

    assertThatThrownBy(() -> open(buggy).files())
        .hasFieldOrPropertyWithValue("code", ErrorCode.INTERNAL)
        .hasMessageContainingAll(storage.location(FOLDER), "a bug", "Keep the table")
        .hasMessageNotContaining("delete");
  }

  @ParameterizedTest
  @CsvSource({"WRITE,false,true", "WRITE,true,false", "MERGE,false,false", "MERGE,true,false"})
  void onlyAWriteThatRemovesNothingIsABlindAppend(String operation, boolean removes, boolean blind)
      throws IOException {
    DeltaSnapshot table = append(storage, null, PLAIN, numbered(0, 1));
    List<DataFile> added = List.of(write(storage, PLAIN, numbered(1, 2)));
    List<DataFile> removed = removes ? table.files() : List.of();
    commit(storage, table, new TableChange(PLAIN, added, removed, Map.of(), "{}", true, operation));

    assertThat(storage.read(commitPath(1)).orElseThrow())
        .asString(StandardCharsets.UTF_8)
        .contains("\"isBlindAppend\":" + blind);
  }

  @Test
  void ourLatestCommitAloneTellsWhatAReplayOfTheLogWould() {
    DeltaSnapshot table = append(storage, null, PLAIN, numbered(0, 1));
    table = commit(storage, table, adding(VECTORS, "{\"at\":1}"));
    commit(storage, table, adding(VECTORS, "{\"at\":2}"));
    Storage latestOnly =
        FaultyStorage.failing(
            storage, call -> call.matches("(open|read) .*[01]\\.json"), call -> false);

    assertThat(open(latestOnly).state()).contains("{\"at\":2}");
    assertThat(open(latestOnly).head().definition())
        .isEqualTo(DeltaSnapshot.open(storage, FOLDER, 2).head().definition());
  }

  @Test
  void anotherWritersCommitIsHonoured() throws IOException {
    DeltaSnapshot table = append(storage, null, PLAIN, numbered(0, 1));
    String removal =
        "{\"remove\":{\"path\":\"%s\",\"dataChange\":true}}\n"
            .formatted(table.files().get(0).uri());
    storage.createExclusively(commitPath(1), removal.getBytes(StandardCharsets.UTF_8));

    assertThat(table.latest().state()).contains("{}");
    assertThat(table.latest().files()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "delta.targetFileSize,128mb",
    "delta.autoOptimize.optimizeWrite,true",
    "delta.autoOptimize.autoCompact,auto",
    "delta.tuneFileSizesForRewrites,false",
    "delta.setTransactionRetentionDuration,interval 30 days"
  })
  void storesAPropertyThatTunesOtherWriters(String key, String value) {
    append(storage, null, format(key.toUpperCase(Locale.ROOT), value), numbered(0, 1));

    assertThat(open(storage).schema().properties()).containsExactly(Map.entry(key, value));
  }

  @Test
  void aCommitCountsItsRowsForTheHistory() throws IOException {
    DeltaSnapshot table = append(storage, null, VECTORS, numbered(0, 5));
    List<DataFile> added = List.of(write(storage, VECTORS, numbered(5, 8)));
    Map<DataFile, RowSet> deleted = Map.of(table.files().get(0), rowSet(0, 1));
    commit(
        storage, table, new TableChange(VECTORS, added, List.of(), deleted, "{}", true, "MERGE"));

    assertThat(storage.read(commitPath(1)).orElseThrow())
        .asString(StandardCharsets.UTF_8)
        .contains("\"numFiles\":\"1\"", "\"numOutputRows\":\"3\"", "\"numRemovedRows\":\"2\"");
  }

  @Test
  void aLongLogIsOpenedAndCheckpointedWithoutListingIt() throws IOException {
    DeltaSchema format = format("delta.checkpointInterval", "250");
    DeltaSnapshot table = append(storage, null, format, numbered(0, 1));
    while (table.version() < 503) {
      table = commit(storage, table, adding(format, "{}"));
    }
    Storage unlisted =
        FaultyStorage.failing(storage, call -> call.startsWith("list"), call -> false);

    table = append(unlisted, open(unlisted), format, numbered(1, 2));
    table.checkpoint(unlisted);
    table = append(unlisted, open(unlisted), format, numbered(2, 3));
    append(unlisted, append(unlisted, table, format, numbered(3, 4)), format, numbered(4, 5));

    assertThat(storage.find(FOLDER + "/_delta_log/00000000000000000504.checkpoint.parquet"))
        .isPresent();
    assertThat(read(unlisted, open(unlisted))).containsExactlyInAnyOrderElementsOf(numbered(0, 5));
    assertThat(read(storage, DeltaSnapshot.open(storage, FOLDER, 502))).isEqualTo(numbered(0, 1));
    storage.delete(commitPath(506));
    assertThatThrownBy(() -> open(storage))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED);
  }

  @Test
  void aMissingCommitIsNoticedOnOpening() throws IOException {
    DeltaSnapshot table = null;
    for (int id = 0; id < 3; id++) {
      table = append(storage, table, PLAIN, numbered(id, id + 1));
    }
    storage.delete(commitPath(1));

    assertThatThrownBy(() -> open(storage))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED);
  }

  @Test
  void whatTasksCarrySurvivesSerialization() throws Exception {
    DeltaSnapshot table = append(storage, null, VECTORS, numbered(0, 3));
    DataFile file = hide(storage, table, Map.of(table.files().get(0), rowSet(1))).files().get(0);
    List<Object> carried = List.of(file, VECTORS, rowSet(1, 70_000));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(carried);
    }
    ObjectMapper json = new ObjectMapper();

    assertThat(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject())
        .isEqualTo(carried);
    DataFile parsed = json.readValue(json.writeValueAsString(file), DataFile.class);
    assertThat(parsed).isEqualTo(file);
    assertThat(read(storage, VECTORS, parsed)).hasSize(2);
    assertThat(RowSet.fromBytes(rowSet(1, 70_000).toBytes())).isEqualTo(rowSet(1, 70_000));
  }

  private void editFirstCommit(UnaryOperator<String> edit) throws IOException {
    String text = new String(storage.read(commitPath(0)).orElseThrow(), StandardCharsets.UTF_8);
    storage.replace(commitPath(0), edit.apply(text).getBytes(StandardCharsets.UTF_8));
  }

  private static String commitPath(int version) {
    return "%s/_delta_log/%020d.json".formatted(FOLDER, version);
  }
}
