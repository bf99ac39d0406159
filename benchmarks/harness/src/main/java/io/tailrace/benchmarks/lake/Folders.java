package io.tailrace.benchmarks.lake;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Whole folders of files. */
public final class Folders {
  private Folders() {}

  /** Replaces the target. */
  public static void copy(Path from, Path to) throws IOException {
    delete(to);
    for (Path path : list(from)) {
      Files.copy(path, to.resolve(from.relativize(path)), StandardCopyOption.COPY_ATTRIBUTES);
    }
  }

  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      List<Path> paths = list(folder);
      for (int i = paths.size() - 1; i >= 0; i--) {
        Files.delete(paths.get(i));
      }
    }
  }

  public static long sizeBytes(Path folder) throws IOException {
    return list(folder).stream()
        .filter(Files::isRegularFile)
        .mapToLong(path -> path.toFile().length())
        .sum();
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.toList();
    }
  }
}
