package io.tailrace.simulator.storage;

import org.jspecify.annotations.Nullable;

/** Rows, one at a time. It needs no closing. */
@FunctionalInterface
public interface Rows {
  /** The next row, or null at the end. */
  @Nullable Row next();
}
