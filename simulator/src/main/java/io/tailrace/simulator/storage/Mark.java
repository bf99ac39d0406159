package io.tailrace.simulator.storage;

import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** A number that only rises, and that each snapshot sees as it was. */
final class Mark {
  private final NavigableMap<Long, Long> byCommit = new ConcurrentSkipListMap<>();

  /** Null before it was first raised. */
  @Nullable Long at(long snapshot) {
    Map.Entry<Long, Long> entry = byCommit.floorEntry(snapshot);
    return entry == null ? null : entry.getValue();
  }

  boolean hasReached(long value) {
    Long last = at(ChangeVersions.LATEST);
    return last != null && last >= value;
  }

  /** Takes effect at the commit. The action runs once no snapshot can see a lower value. */
  void raise(Transaction transaction, long value, Runnable afterLastReader) {
    transaction.record(
        new Undo() {
          @Override
          public void rollBack() {}

          @Override
          public void commit(long number, Instant time) {
            if (!hasReached(value)) {
              byCommit.put(number, value);
            }
          }

          @Override
          public void forget() {
            afterLastReader.run();
          }
        });
  }

  void copyFrom(Mark source, long highest) {
    byCommit.putAll(source.byCommit);
    byCommit.values().removeIf(value -> value > highest);
  }
}
