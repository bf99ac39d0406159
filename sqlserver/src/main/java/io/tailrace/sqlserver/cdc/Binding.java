package io.tailrace.sqlserver.cdc;

import io.tailrace.core.spi.TableSignal;

/** What a list of capture instances means for one table. */
sealed interface Binding permits ActiveInstance, Binding.Refused {
  /** There is no instance to read, and the signal says why. */
  record Refused(TableSignal signal) implements Binding {
    /** Exceptions have no equality, so failures are compared by their words. */
    boolean agreesWith(Binding other) {
      return other instanceof Refused refused && reason().equals(refused.reason());
    }

    private String reason() {
      return signal instanceof TableSignal.Failed failed
          ? String.valueOf(failed.cause().getMessage())
          : signal.toString();
    }
  }
}
