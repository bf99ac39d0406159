package io.tailrace.simulator.storage;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** The committed transactions of a database that capture has yet to read, in commit order. */
public final class TransactionLog {
  private final AtomicLong lastLsn = new AtomicLong(100);
  private final Deque<CommittedTransaction> unread = new ArrayDeque<>();

  TransactionLog() {}

  /** The oldest transactions. They stay until they are discarded. */
  public synchronized List<CommittedTransaction> pending(int limit) {
    return unread.stream().limit(limit).toList();
  }

  public synchronized void discardThrough(long commitLsn) {
    while (!unread.isEmpty() && unread.getFirst().commitLsn() <= commitLsn) {
      unread.removeFirst();
    }
  }

  /** An LSN between all commits so far and all to come, or empty if some are still unread. */
  public synchronized OptionalLong idleLsn() {
    return unread.isEmpty() ? OptionalLong.of(nextLsn()) : OptionalLong.empty();
  }

  /** Steps are uneven, so that the distance between two LSNs counts nothing. */
  long nextLsn() {
    return lastLsn.updateAndGet(last -> last + 2 + last % 3 + last % 5);
  }

  synchronized long append(
      long beginLsn, Instant beginTime, Instant commitTime, List<LogRecord> records) {
    long commitLsn = nextLsn();
    unread.add(new CommittedTransaction(beginLsn, commitLsn, beginTime, commitTime, records));
    return commitLsn;
  }

  synchronized void copyFrom(TransactionLog source) {
    unread.addAll(source.pending(Integer.MAX_VALUE));
    lastLsn.set(source.lastLsn.get());
  }
}
