package io.tailrace.pipeline.work;

import io.tailrace.delta.DataFile;
import io.tailrace.pipeline.task.Tuning;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Chooses the small files that are worth folding into one. */
public final class Compaction {
  /** Files of like size are folded this many at a time, so a row is rewritten only a few times. */
  private static final int FAN_IN = 16;

  /** Parquet is about this much smaller than the rows in memory, by which files are planned. */
  private static final int COMPRESSION = 4;

  private Compaction() {}

  /** The smallest tier of files that has filled up; none if no tier has. */
  public static List<DataFile> choose(List<DataFile> files, Tuning tuning) {
    long smallBytes = tuning.fileBytes() / (4 * COMPRESSION);
    return files.stream()
        .filter(file -> file.sizeBytes() < smallBytes)
        .collect(Collectors.groupingBy(Compaction::tier, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(tier -> tier.size() >= FAN_IN)
        // Narrow rows compress so well that even a full file can look small.
        .filter(tier -> tier.get(0).rowCount() < tuning.floorRows())
        .findFirst()
        .orElse(List.of());
  }

  private static int tier(DataFile file) {
    return (int) (Math.log((double) Math.max(1, file.rowCount())) / Math.log(FAN_IN));
  }
}
