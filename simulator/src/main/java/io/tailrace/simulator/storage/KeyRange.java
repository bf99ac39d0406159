package io.tailrace.simulator.storage;

import org.jspecify.annotations.Nullable;

/** An unbroken stretch of an index. */
@FunctionalInterface
public interface KeyRange {
  KeyRange ALL = row -> 0;

  /** Negative for a row before the range in index order, zero inside it, positive after it. */
  int locate(@Nullable Object[] row);
}
