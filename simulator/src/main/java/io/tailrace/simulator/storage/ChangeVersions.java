package io.tailrace.simulator.storage;

import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The versions that change tracking has given to the commits of one database. */
public final class ChangeVersions {
  /** The snapshot that sees every commit. */
  public static final long LATEST = Long.MAX_VALUE;

  private record Commit(long version, Instant time) {}

  private final NavigableMap<Long, Commit> commits = new ConcurrentSkipListMap<>();
  private final Mark expired = new Mark();

  ChangeVersions() {}

  /** The last version that a snapshot sees, or 0. */
  public long head(long snapshot) {
    Map.Entry<Long, Commit> entry = commits.floorEntry(snapshot);
    return entry == null ? 0 : entry.getValue().version();
  }

  /** The last version that was committed no later than this, or 0. */
  public long headAt(Instant time) {
    return commits.values().stream()
        .takeWhile(commit -> !commit.time().isAfter(time))
        .mapToLong(Commit::version)
        .max()
        .orElse(0);
  }

  /** The version up to which cleanup may remove changes. Null before any cleanup. */
  public @Nullable Long expired(long snapshot) {
    return expired.at(snapshot);
  }

  /** The first step of cleanup. It removes no change. */
  public void expire(Transaction transaction, long version) {
    long last = Math.min(version, head(LATEST));
    if (last > 0 && !expired.hasReached(last)) {
      expired.raise(
          transaction, last, () -> commits.values().removeIf(commit -> commit.version() < last));
    }
  }

  /** The version of the commit that is being made, which takes one when first asked. */
  long versionOf(long commit, Instant time) {
    return commits.computeIfAbsent(commit, number -> new Commit(head(number) + 1, time)).version();
  }

  void copyFrom(ChangeVersions source) {
    commits.putAll(source.commits);
    expired.copyFrom(source.expired, Long.MAX_VALUE);
  }
}
