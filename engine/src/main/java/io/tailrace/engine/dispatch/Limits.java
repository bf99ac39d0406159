package io.tailrace.engine.dispatch;

import io.tailrace.core.log.RangePlanner;
import java.io.Serializable;
import java.time.Duration;

/**
 * The sizes of work. They are constants, not options; tests lower them, so that a few rows take the
 * paths of many.
 *
 * @param floorRows the least that is worth a range or a split of its own
 * @param readRows the most that one query reads
 * @param sortBytes what a task sorts in memory before it spills a run
 * @param inlineBytes the largest run that stays in memory
 * @param fileBytes the uncompressed rows of one data file, which is what one changed row rewrites
 * @param patience the longest that one table's work gives way to another's, to share a poll or a
 *     slot
 * @param stageAfter how much unfinished work a crash may cost
 * @param retryDelay before a read is first tried again
 */
public record Limits(
    long floorRows,
    long readRows,
    long sortBytes,
    long inlineBytes,
    long fileBytes,
    Duration patience,
    Duration stageAfter,
    Duration retryDelay)
    implements Serializable {
  private static final long MEBIBYTE = 1 << 20;

  public static Limits forParallelism(int parallelism) {
    long heapShare = Runtime.getRuntime().maxMemory() / (8L * parallelism);
    return new Limits(
        RangePlanner.FLOOR_ROWS,
        2_000_000,
        Math.min(64 * MEBIBYTE, heapShare),
        2 * MEBIBYTE,
        16 * MEBIBYTE,
        Duration.ofSeconds(1),
        Duration.ofSeconds(1),
        Duration.ofMillis(500));
  }

  /** The same, with sorts no larger than that. */
  public Limits sortingAtMost(long bytes) {
    return new Limits(
        floorRows,
        readRows,
        Math.min(sortBytes, bytes),
        inlineBytes,
        fileBytes,
        patience,
        stageAfter,
        retryDelay);
  }

  /** The lane for merging so many bytes of rows. Few take less time than the storage's answers. */
  public Lane laneFor(long rowBytes) {
    return 4 * rowBytes <= inlineBytes ? Lane.STORAGE : Lane.COMPUTE;
  }
}
