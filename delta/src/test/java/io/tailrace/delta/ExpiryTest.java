package io.tailrace.delta;

import static io.tailrace.delta.Tables.FIELDS;
import static io.tailrace.delta.Tables.FOLDER;
import static io.tailrace.delta.Tables.PLAIN;
import static io.tailrace.delta.Tables.adding;
import static io.tailrace.delta.Tables.append;
import static io.tailrace.delta.Tables.format;
import static io.tailrace.delta.Tables.hide;
import static io.tailrace.delta.Tables.numbered;
import static io.tailrace.delta.Tables.open;
import static io.tailrace.delta.Tables.read;
import static io.tailrace.delta.Tables.replace;
import static io.tailrace.delta.Tables.rowSet;
import static io.tailrace.delta.Tables.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Storage;
import io.tailrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpiryTest {
  @TempDir Path root;
  private Storage storage;

  @BeforeEach
  void openStorage() {
    storage = new LocalStorage(root);
  }

  @Test
  void vacuumKeepsRemovedFilesForTheirRetentionButNotOldOrphans() throws IOException {
    replace(storage, append(storage, null, PLAIN, numbered(0, 1)), PLAIN, numbered(1, 2));
    DataFile oldOrphan = write(storage, PLAIN, numbered(2, 3));
    storage.replace(FOLDER + "/notes.txt", new byte[1]);
    age(FOLDER);
    write(storage, PLAIN, numbered(3, 4));

    Cancellation cancelled = new Cancellation();
    cancelled.cancel();
    assertThatThrownBy(
            () -> new DeltaTableStore(storage).expire(FOLDER, 1, Instant.now(), cancelled))
        .isInstanceOf(Cancellation.Cancelled.class);
    assertThat(expire(1)).isEqualTo(1);
    assertThat(storage.find(FOLDER + "/" + oldOrphan.path())).isEmpty();
    assertThat(read(storage, DeltaSnapshot.open(storage, FOLDER, 0))).isEqualTo(numbered(0, 1));
  }

  @Test
  void vacuumKeepsTheFilesAndVectorsOfKeptVersions() throws IOException {
    DeltaSchema format =
        DeltaSchema.of(
            Optional.empty(),
            FIELDS,
            Map.of(
                "delta.enableDeletionVectors", "true",
                "delta.deletedFileRetentionDuration", "interval 0 seconds"));
    DeltaSnapshot table = append(storage, null, format, numbered(0, 1));
    table = replace(storage, table, format, numbered(0, 5));
    for (int row = 0; row < 3; row++) {
      table = hide(storage, table, Map.of(table.files().get(0), rowSet(row)));
    }
    age(FOLDER);

    assertThat(expire(3)).isEqualTo(2);
    assertThat(read(storage, DeltaSnapshot.open(storage, FOLDER, 3))).isEqualTo(numbered(2, 5));
    assertThat(read(storage, open(storage))).isEqualTo(numbered(3, 5));
  }

  @Test
  void theLogIsCleanedUpToAnExpiredCheckpointAndAStaleWriterLoses() throws IOException {
    DeltaSchema format = format("delta.checkpointInterval", "2");
    DeltaSnapshot first = append(storage, null, format, numbered(0, 1));
    DeltaSnapshot table = first;
    for (int id = 1; id < 6; id++) {
      table = append(storage, table, format, numbered(id, id + 1));
    }
    assertThat(expire(5)).isZero();
    age(FOLDER + "/_delta_log");

    assertThat(expire(3)).isEqualTo(2);
    assertThat(read(storage, DeltaSnapshot.open(storage, FOLDER, 3))).hasSize(4);
    assertThat(DeltaSnapshot.commit(storage, FOLDER, Optional.of(first), adding(format, "{}")))
        .isEmpty();
    assertThat(first.latest().version()).isEqualTo(5);
    assertThat(new DeltaTableStore(storage).load(FOLDER, 1)).isEmpty();
    assertThat(new DeltaTableStore(storage).load(FOLDER, 2)).isPresent();
  }

  @Test
  void vacuumKeepsAnOldFileThatWasRemovedSeveralCheckpointsAgo() throws IOException {
    DeltaSchema format = format("delta.checkpointInterval", "2");
    DeltaSnapshot table = append(storage, null, format, numbered(0, 1));
    age(FOLDER);
    age(FOLDER + "/_delta_log");
    for (int id = 1; id < 8; id++) {
      table = replace(storage, table, format, numbered(id, id + 1));
    }

    assertThat(expire(7)).isZero();
    assertThat(read(storage, DeltaSnapshot.open(storage, FOLDER, 0))).isEqualTo(numbered(0, 1));
  }

  @Test
  void anOldOrphanThatIsCopiedAgainAndCommittedDuringAVacuumStays() throws IOException {
    DeltaSnapshot table = append(storage, null, PLAIN, numbered(0, 1));
    DataFile late = write(storage, PLAIN, numbered(1, 2));
    String path = FOLDER + "/" + late.path();
    storage.copy(path, "staged");
    age(FOLDER);
    AtomicBoolean committed = new AtomicBoolean();
    Storage overtaken =
        FaultyStorage.failing(
            storage,
            call -> false,
            call -> {
              if (call.startsWith("read " + FOLDER + "/_delta_log/0")
                  && !committed.getAndSet(true)) {
                assertThatCode(() -> storage.copy("staged", path)).doesNotThrowAnyException();
                Tables.commit(storage, table, adding(PLAIN, "{}", late));
              }
              return false;
            });

    new DeltaTableStore(overtaken).expire(FOLDER, 0, Instant.now(), new Cancellation());

    assertThat(read(storage, open(storage))).containsExactlyInAnyOrderElementsOf(numbered(0, 2));
  }

  @Test
  void whatKilledWritesLeftGoesAfterADay() throws IOException {
    append(storage, null, PLAIN, numbered(0, 1));
    Path inLog = Files.createFile(root.resolve(FOLDER + "/_delta_log/.tailrace-1"));
    Path besideData = Files.createFile(root.resolve(FOLDER + "/.tailrace-2"));
    DeltaTableStore store = new DeltaTableStore(storage);

    store.expire(FOLDER, 0, Instant.now(), new Cancellation());
    assertThat(List.of(inLog, besideData)).allMatch(Files::exists);
    store.expire(FOLDER, 0, Instant.now().plus(Duration.ofDays(2)), new Cancellation());
    assertThat(List.of(inLog, besideData)).noneMatch(Files::exists);
  }

  @Test
  void vacuumReachesSparksSubFoldersAndNoOthers() throws IOException {
    DataFile file = write(storage, PLAIN, numbered(0, 1));
    List<String> kept = List.of("sZ/live.parquet", "export/mine.parquet", "t2/nested.parquet");
    for (String path :
        Stream.concat(kept.stream(), Stream.of("sZ/old.parquet", "a0/old.parquet")).toList()) {
      storage.copy(FOLDER + "/" + file.path(), FOLDER + "/" + path);
      age(FOLDER + "/" + path.substring(0, path.indexOf('/')));
    }
    storage.replace(FOLDER + "/t2/_delta_log/00000000000000000000.json", new byte[1]);
    Tables.commit(
        storage,
        null,
        adding(
            PLAIN, "{}", new DataFile(kept.get(0), file.sizeBytes(), 0, 1, null, Map.of(), null)));

    expire(0);

    try (Stream<Path> files = Files.walk(root.resolve(FOLDER))) {
      assertThat(
              files
                  .map(path -> root.resolve(FOLDER).relativize(path).toString())
                  .filter(path -> path.endsWith(".parquet")))
          .containsExactlyInAnyOrderElementsOf(kept);
    }
  }

  /** The number of files that it deleted. */
  private int expire(long keptVersion) throws IOException {
    int before = countFiles();
    new DeltaTableStore(storage).expire(FOLDER, keptVersion, Instant.now(), new Cancellation());
    return before - countFiles();
  }

  private int countFiles() throws IOException {
    return storage.list(FOLDER).size() + storage.list(FOLDER + "/_delta_log").size();
  }

  private void age(String folder) throws IOException {
    for (Storage.Entry entry : storage.list(folder)) {
      Path.of(storage.location(entry.path())).toFile().setLastModified(0);
    }
  }
}
