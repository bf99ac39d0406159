package io.tailrace.proof;

import io.tailrace.core.spi.Storage;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Files in memory, which know what a power cut would leave of them. */
final class Disk {
  /** Its bytes never change: a write replaces them. */
  static final class File {
    byte[] content;
    Duration modified;
    boolean durable;

    File(byte[] content, Duration modified, boolean durable) {
      this.content = content;
      this.modified = modified;
      this.durable = durable;
    }
  }

  private final VirtualTime time;
  private final NavigableMap<String, File> files = new TreeMap<>();
  private final TreeSet<String> folders = new TreeSet<>();

  /** In the order of their creation, since their names are random and a seed must replay. */
  private final Map<String, File> unsynced = new LinkedHashMap<>();

  /** Removals reach the disk in order, and all of them with the next sync. */
  private final Deque<Map<String, File>> unsyncedRemovals = new ArrayDeque<>();

  private final Set<String> locks = new HashSet<>();

  Disk(VirtualTime time) {
    this.time = time;
  }

  Set<String> locks() {
    return locks;
  }

  Optional<byte[]> read(String path) {
    return Optional.ofNullable(files.get(path)).map(file -> file.content);
  }

  Optional<byte[]> readDurable(String path) {
    return Optional.ofNullable(files.get(path))
        .filter(file -> file.durable)
        .map(file -> file.content);
  }

  File write(String path, byte[] content) {
    File file = new File(content, time.elapsed(), false);
    files.put(path, file);
    unsynced.put(path, file);
    for (int slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
      folders.add(path.substring(0, slash));
    }
    return file;
  }

  void sync(String path) throws NoSuchFileException {
    File file = files.get(path);
    if (file == null) {
      throw new NoSuchFileException(path);
    }
    file.durable = true;
    unsynced.remove(path);
    unsyncedRemovals.clear();
  }

  void delete(String path) {
    Map<String, File> removed = new HashMap<>(under(path));
    Optional.ofNullable(files.get(path)).ifPresent(file -> removed.put(path, file));
    removed.keySet().forEach(files::remove);
    removed.keySet().forEach(unsynced::remove);
    removed.values().removeIf(file -> !file.durable);
    unsyncedRemovals.add(removed);
    folders.removeIf(folder -> folder.equals(path) || folder.startsWith(path + "/"));
  }

  void deleteDurably(String path) {
    delete(path);
    unsyncedRemovals.clear();
  }

  Map<String, File> under(String folder) {
    return files.subMap(folder + "/", folder + "0");
  }

  Optional<Storage.Entry> find(String path) {
    File file = files.get(path);
    if (file != null) {
      Instant modified = time.instant().minus(time.elapsed().minus(file.modified));
      return Optional.of(new Storage.Entry(path, file.content.length, modified, false));
    }
    return folders.contains(path)
        ? Optional.of(new Storage.Entry(path, 0, time.instant(), true))
        : Optional.empty();
  }

  List<Storage.Entry> list(String folder) {
    return Stream.concat(
            under(folder).keySet().stream(), folders.subSet(folder + "/", folder + "0").stream())
        .filter(path -> path.indexOf('/', folder.length() + 1) < 0)
        .sorted()
        .flatMap(path -> find(path).stream())
        .toList();
  }

  /** Each file that was not synced is gone, cut short or whole. The last removals are undone. */
  void cutPower(SplittableRandom random) {
    unsynced.forEach(
        (path, file) -> {
          // A commit gets its name only once it is whole, and the oracle has counted it by then.
          int fate = path.contains("/_delta_log/") ? 2 : random.nextInt(3);
          if (fate == 0) {
            files.remove(path);
          } else if (fate == 1) {
            file.content = Arrays.copyOf(file.content, file.content.length / 2);
          }
          file.durable = true;
        });
    unsynced.clear();
    for (int undone = random.nextInt(unsyncedRemovals.size() + 1); undone > 0; undone--) {
      unsyncedRemovals
          .removeLast()
          .forEach(
              (path, file) -> {
                write(path, file.content).durable = true;
                unsynced.remove(path);
              });
    }
    unsyncedRemovals.clear();
  }
}
