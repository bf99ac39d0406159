package io.tailrace.pipeline.task;

import io.tailrace.core.log.RangePlanner;
import io.tailrace.sqlserver.SqlServer;
import java.io.Serializable;
import java.time.Duration;

/**
 * The sizes of work. They are constants, not options; tests lower them, so that a few rows take the
 * paths of many.
 *
 * @param floorRows the least that is worth a range or a chunk of its own
 * @param readRows the most that one query reads
 * @param sortBytes what a task sorts in memory before it spills a run
 * @param inlineBytes the largest run that stays in memory
 * @param fileBytes the uncompressed rows of one data file, which is what one changed row rewrites
 * @param holdTime how long a batch waits for a slow table before the others go on without it
 * @param stageAfter how much unfinished work a crash may cost
 */
public record Limits(
    long floorRows,
    long readRows,
    long sortBytes,
    long inlineBytes,
    long fileBytes,
    Duration holdTime,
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
        Duration.ofSeconds(15),
        Duration.ofSeconds(1),
        SqlServer.RETRY_DELAY);
  }

  public Limits withSortBytes(long bytes) {
    return new Limits(
        floorRows, readRows, bytes, inlineBytes, fileBytes, holdTime, stageAfter, retryDelay);
  }
}
