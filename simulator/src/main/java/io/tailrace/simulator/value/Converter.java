package io.tailrace.simulator.value;

import org.jspecify.annotations.Nullable;

/** Turns values of one type into another. NULL stays NULL. */
@FunctionalInterface
public interface Converter {
  Converter IDENTITY = value -> value;

  @Nullable Object convert(@Nullable Object value);
}
