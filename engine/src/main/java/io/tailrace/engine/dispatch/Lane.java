package io.tailrace.engine.dispatch;

/** What a task occupies while it runs. */
public enum Lane {
  /** Polls. One connection is kept for this lane, and it runs one task at a time. */
  CONTROL,
  /** A read of few rows. It runs in the control lane if that is free, and else as a read. */
  SMALL_READ,
  /** One of the other connections, and a compute slot, since a read sorts its rows. */
  READ,
  /** One of the {@code engine.parallelism} slots. */
  COMPUTE,
  /** Work that mostly waits for the storage, such as a commit or the merge of a few rows. */
  STORAGE;

  /** Whether its tasks are worth sending to another machine. */
  public boolean isHeavy() {
    return this == READ || this == COMPUTE;
  }
}
