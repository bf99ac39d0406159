package io.tailrace.core.rows;

import io.tailrace.core.error.Cancellation;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Makes threads take turns with values of many megabytes. A value is copied a few times on its way,
 * so a heap that has room for one would not have room for one on every thread. The budget is the
 * process's, as the heap is.
 */
public final class LargeValues {
  /** From this size on, a value or a row is handled by itself. */
  public static final int BYTES = 2 << 20;

  private static final int MEBIBYTE = 1 << 20;
  private static final int BUDGET_MEBIBYTES =
      (int) Math.max(1, Math.min(1 << 20, Runtime.getRuntime().maxMemory() / 12 / MEBIBYTE));
  private static final Semaphore BUDGET = new Semaphore(BUDGET_MEBIBYTES, true);
  private static final ThreadLocal<@Nullable Turn> TURN = new ThreadLocal<>();

  /** A stretch of one thread's work, at whose end it holds no large value any more. */
  public static final class Turn implements AutoCloseable {
    private int heldMebibytes;

    private Turn() {}

    /** Lets others go on until this thread meets its next large value. */
    public void pass() {
      if (heldMebibytes > 0) {
        BUDGET.release(heldMebibytes);
        heldMebibytes = 0;
      }
    }

    @Override
    public void close() {
      pass();
      TURN.remove();
    }
  }

  private LargeValues() {}

  /** Turns do not nest. */
  public static Turn turn() {
    Turn turn = new Turn();
    TURN.set(turn);
    return turn;
  }

  /** Waits until there is room to load a value of this size. Outside a turn it never waits. */
  public static void awaitRoom(long sizeBytes) {
    Turn turn = sizeBytes < BYTES ? null : TURN.get();
    int needed = (int) Math.min(BUDGET_MEBIBYTES, sizeBytes / MEBIBYTE);
    if (turn == null || needed <= turn.heldMebibytes) {
      return;
    }
    // Two threads that each kept their share while they waited for more would wait for ever.
    turn.pass();
    try {
      BUDGET.acquire(needed);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Cancellation.Cancelled();
    }
    turn.heldMebibytes = needed;
  }
}
