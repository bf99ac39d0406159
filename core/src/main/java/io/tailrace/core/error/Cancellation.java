package io.tailrace.core.error;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A request to stop, which any thread may make once. */
public final class Cancellation {
  /** Thrown by work that was told to stop. */
  public static final class Cancelled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Cancelled() {
      super("cancelled", null, false, false);
    }
  }

  public interface Registration extends AutoCloseable {
    @Override
    void close();
  }

  private final Set<Runnable> actions = ConcurrentHashMap.newKeySet();
  private volatile boolean cancelled;

  public void cancel() {
    cancelled = true;
    actions.forEach(this::runOnce);
  }

  public boolean isCancelled() {
    return cancelled;
  }

  public void check() {
    if (cancelled) {
      throw new Cancelled();
    }
  }

  /** Runs the action, which must not block, at the cancellation; at once if that has happened. */
  public Registration onCancel(Runnable action) {
    actions.add(action);
    if (cancelled) {
      runOnce(action);
    }
    return () -> actions.remove(action);
  }

  private void runOnce(Runnable action) {
    if (actions.remove(action)) {
      action.run();
    }
  }
}
