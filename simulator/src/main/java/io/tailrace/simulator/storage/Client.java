package io.tailrace.simulator.storage;

import io.tailrace.simulator.endpoint.Cancelled;
import java.time.Duration;

/** A session as storage sees it: its settings for locks, and a way to cancel its work. */
public final class Client {
  private final Storage storage;
  private final int sessionId;
  private volatile Isolation isolation = Isolation.READ_COMMITTED;
  private volatile int lockTimeoutMillis = -1;
  private volatile int deadlockPriority;
  private volatile boolean cancelled;

  Client(Storage storage, int sessionId) {
    this.storage = storage;
    this.sessionId = sessionId;
  }

  public Transaction begin() {
    return new Transaction(this);
  }

  public Storage storage() {
    return storage;
  }

  public int sessionId() {
    return sessionId;
  }

  public Isolation isolation() {
    return isolation;
  }

  public void setIsolation(Isolation level) {
    isolation = level;
  }

  /** -1 waits for ever. */
  public int lockTimeoutMillis() {
    return lockTimeoutMillis;
  }

  public void setLockTimeoutMillis(int millis) {
    lockTimeoutMillis = millis;
  }

  public int deadlockPriority() {
    return deadlockPriority;
  }

  public void setDeadlockPriority(int priority) {
    deadlockPriority = priority;
  }

  /**
   * From any thread: makes scans, waits and pauses throw {@link Cancelled} until {@link #resume}.
   */
  public void cancel() {
    cancelled = true;
    storage.locks().wake();
  }

  public void resume() {
    cancelled = false;
  }

  public void checkCancelled() {
    if (cancelled) {
      throw new Cancelled();
    }
  }

  /** Sleeps, unless cancelled. */
  public void pause(Duration duration) {
    storage.locks().pause(this, duration);
  }

  /** Whether the session is waiting for a lock just now. */
  public boolean isBlocked() {
    return storage.locks().isBlocked(this);
  }
}
