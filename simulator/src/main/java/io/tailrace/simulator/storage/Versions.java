package io.tailrace.simulator.storage;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Numbers commits, and drops old row versions once no snapshot can see them. */
final class Versions {
  private record Cleanup(long commit, List<Undo> changes) {}

  private final TreeMap<Long, Integer> readersBySnapshot = new TreeMap<>();
  private final Deque<Cleanup> cleanups = new ArrayDeque<>();
  private long lastCommit;

  synchronized long openSnapshot() {
    readersBySnapshot.merge(lastCommit, 1, Integer::sum);
    return lastCommit;
  }

  void closeSnapshot(long snapshot) {
    synchronized (this) {
      readersBySnapshot.computeIfPresent(snapshot, (key, count) -> count == 1 ? null : count - 1);
    }
    clean();
  }

  /** Runs {@code publish} with the next number, so that no snapshot or commit falls within it. */
  synchronized void commit(List<Undo> changes, LongConsumer publish) {
    publish.accept(++lastCommit);
    cleanups.add(new Cleanup(lastCommit, changes));
  }

  void clean() {
    for (Cleanup cleanup = nextDue(); cleanup != null; cleanup = nextDue()) {
      cleanup.changes().forEach(Undo::forget);
    }
  }

  private synchronized @Nullable Cleanup nextDue() {
    Cleanup first = cleanups.peek();
    boolean due =
        first != null
            && (readersBySnapshot.isEmpty() || first.commit() <= readersBySnapshot.firstKey());
    return due ? cleanups.poll() : null;
  }
}
