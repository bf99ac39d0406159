package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The connections that the pools of all databases may have open together, idle ones included. */
final class ConnectionBudget {
  private record Idle(Object pool, Connection connection) {}

  private final Semaphore permits;

  /** The most recently used first. */
  private final Deque<Idle> idle = new ArrayDeque<>();

  ConnectionBudget(int size) {
    this.permits = new Semaphore(size, true);
  }

  void acquire(int count) {
    try {
      permits.acquire(count);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Cancellation.Cancelled();
    }
  }

  void release(int count) {
    permits.release(count);
  }

  /**
   * For the holder of a permit: an idle connection of its pool, or else null and room for a new
   * one.
   */
  @Nullable Connection reuse(Object pool) {
    List<Idle> surplus = new ArrayList<>();
    synchronized (this) {
      Optional<Idle> own = idle.stream().filter(one -> one.pool().equals(pool)).findFirst();
      if (own.isPresent()) {
        idle.remove(own.get());
        return own.get().connection();
      }
      while (idle.size() > permits.availablePermits()) {
        surplus.add(idle.removeLast());
      }
    }
    for (Idle other : surplus) {
      try {
        other.connection().close();
      } catch (SQLException alreadyBroken) {
        LoggerFactory.getLogger(ConnectionBudget.class).debug("Closing failed", alreadyBroken);
      }
    }
    return null;
  }

  synchronized void keep(Object pool, Connection connection) {
    idle.addFirst(new Idle(pool, connection));
  }

  synchronized List<Connection> takeAll(Object pool) {
    List<Idle> own = idle.stream().filter(one -> one.pool().equals(pool)).toList();
    idle.removeAll(own);
    return own.stream().map(Idle::connection).toList();
  }
}
