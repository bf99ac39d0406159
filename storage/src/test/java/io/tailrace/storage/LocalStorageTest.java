package io.tailrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.spi.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalStorageTest {
  private static final byte[] ONE = {1};
  private static final byte[] TWO = {2};

  @TempDir Path root;
  private Storage storage;

  @BeforeEach
  void openStorage() {
    storage = new LocalStorage(root.resolve("new/lake"));
  }

  @Test
  void createsOnceAndReplacesAtWill() throws IOException {
    storage.createExclusively("a/b", ONE);
    assertThatThrownBy(() -> storage.createExclusively("a/b", TWO))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(storage.read("a/b")).contains(ONE);
    storage.replace("a/b", TWO);
    assertThat(storage.read("a/b")).contains(TWO);
    assertThat(root.resolve("new/lake/a").toFile().list()).containsExactly("b");
  }

  @Test
  void aFileInPlaceOfAFolderIsNotALostRace() throws IOException {
    storage.replace("a", ONE);
    assertThatThrownBy(() -> storage.createExclusively("a/b", ONE))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(FileAlreadyExistsException.class);
  }

  @Test
  void aCopyIsNewOutlivesItsSourceAndMayBeRepeated() throws IOException {
    storage.replace("staged", ONE);
    storage.replace("other", TWO);
    Path.of(storage.location("staged")).toFile().setLastModified(0);
    storage.copy("staged", "table/file");
    storage.copy("staged", "table/file");
    storage.delete("staged");

    assertThatThrownBy(() -> storage.copy("other", "table/file"))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(storage.read("table/file")).contains(ONE);
    assertThat(storage.find("table/file").orElseThrow().modified()).isAfter(Instant.EPOCH);
  }

  @Test
  void listsInOrderAndDeletesTreesWithoutFollowingLinks() throws IOException {
    Path outside = Files.write(root.resolve("outside"), ONE);
    storage.replace("t/b", ONE);
    storage.replace("t/a/c", ONE);
    assertThat(storage.list("t"))
        .extracting(Storage.Entry::path, Storage.Entry::folder)
        .containsExactly(tuple("t/a", true), tuple("t/b", false));
    Files.createSymbolicLink(Path.of(storage.location("t/link")), root);

    storage.delete("t");
    storage.delete("t");

    assertThat(outside).exists();
    assertThat(storage.list("t")).isEmpty();
    assertThat(storage.find("t")).isEmpty();
    assertThat(storage.read("t/b")).isEmpty();
    assertThatThrownBy(() -> storage.open("t/b")).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void noPathLeavesTheRoot() {
    for (String path : List.of("../lake2/x", "a/../../x", root.resolve("x").toString())) {
      assertThatThrownBy(() -> storage.replace(path, ONE)).hasMessageContaining("leaves");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"my lake 100%", "dépôt"})
  void opensPathsAndFileUrls(String name) throws IOException {
    Path folder = root.resolve(name);
    Storages.open(folder.toString(), Map.of()).replace(name, ONE);
    assertThat(Storages.open(folder.toUri().toString(), Map.of()).read(name)).contains(ONE);
  }

  @Test
  void refusesOtherSchemes() {
    assertThatThrownBy(() -> Storages.open("other://bucket/prefix", Map.of()))
        .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_PIPELINE)
        .hasMessageContaining("other://");
  }
}
