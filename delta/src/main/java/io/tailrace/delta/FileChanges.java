package io.tailrace.delta;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableChange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files that a commit takes out and puts in. One that gets a new deletion vector is among both.
 */
record FileChanges(List<DataFile> removed, List<DataFile> added) {
  /** Checks the change against its base, writes its vectors, and makes all new files durable. */
  static FileChanges prepare(
      Storage storage, String folder, Optional<DeltaSnapshot> base, TableChange change)
      throws IOException {
    List<DataFile> removed = new ArrayList<>();
    List<DataFile> added = new ArrayList<>(change.added());
    Map<String, DataFile> live = new HashMap<>();
    boolean retyped =
        base.isPresent() && retypes(base.get().schema(), (DeltaSchema) change.schema());
    if (retyped || !change.removed().isEmpty() || !change.deletedRows().isEmpty()) {
      base.ifPresent(table -> table.files().forEach(file -> live.put(file.uri(), file)));
    }
    Set<String> uris = new HashSet<>(live.keySet());
    for (DataFile file : added) {
      // Readers differ on a path that one commit both removes and adds.
      require(uris.add(file.uri()), file, "is in the table already");
    }
    change.removed().forEach(file -> removed.add(take(live, file)));
    if (retyped && !live.isEmpty()) {
      throw new IllegalArgumentException("A change of type must replace every file");
    }

    DeletionVectors vectors = new DeletionVectors();
    for (Map.Entry<DataFile, RowSet> deletion : change.deletedRows().entrySet()) {
      if (deletion.getValue().isEmpty()) {
        continue;
      }
      DataFile file = take(live, deletion.getKey());
      RowSet hidden = DeletionVectors.read(storage, folder, file);
      hidden.addAll(deletion.getValue());
      require(hidden.bitmap().last() < file.rowCount(), file, "has no such row to delete");
      removed.add(file);
      if (hidden.size() < file.rowCount()) {
        require(change.schema().deletionVectors(), file, "is in a table without deletion vectors");
        added.add(withDeletionVector(file, vectors.add(hidden)));
      }
    }
    if (change.dataChange() && !removed.isEmpty()) {
      change.schema().requireRowsCanChange();
    }

    List<String> fresh = new ArrayList<>();
    change.added().forEach(file -> fresh.add(folder + "/" + file.path()));
    change.changeFiles().forEach(file -> fresh.add(folder + "/" + file.path()));
    vectors.write(storage, folder).ifPresent(fresh::add);
    if (!fresh.isEmpty()) {
      storage.sync(fresh);
    }
    return new FileChanges(removed, added);
  }

  List<DataFile> applyTo(List<DataFile> files) {
    Set<String> gone =
        Stream.concat(removed.stream(), added.stream())
            .map(DataFile::uri)
            .collect(Collectors.toSet());
    return Stream.concat(files.stream().filter(file -> !gone.contains(file.uri())), added.stream())
        .toList();
  }

  /** A removal that names another vector than the live one would leave the file in the table. */
  private static DataFile take(Map<String, DataFile> live, DataFile file) {
    DataFile found = live.remove(file.uri());
    if (found == null || !Objects.equals(found.deletionVector(), file.deletionVector())) {
      throw new IllegalArgumentException(file.path() + " is not in this version of the table");
    }
    return found;
  }

  private static boolean retypes(DeltaSchema before, DeltaSchema after) {
    Map<List<String>, DataType> types = new HashMap<>();
    before.leaves().forEach(leaf -> types.put(leaf.path(), leaf.type()));
    return after.leaves().stream()
        .anyMatch(
            leaf -> {
              DataType stored = types.getOrDefault(leaf.path(), leaf.type());
              return !stored.equals(leaf.type()) && !after.widens(stored, leaf.type());
            });
  }

  private static void require(boolean condition, DataFile file, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(file.path() + " " + otherwise);
    }
  }

  private static DataFile withDeletionVector(DataFile file, DataFile.DeletionVector vector) {
    String loosened = FileStatistics.loosened(file.statistics(), file.rowCount());
    return new DataFile(
        file.uri(),
        file.sizeBytes(),
        file.modifiedMillis(),
        file.rowCount(),
        loosened,
        file.tags(),
        vector);
  }
}
