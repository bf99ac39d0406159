package io.tailrace.simulator.function;

import io.tailrace.simulator.value.SqlType;
import org.jspecify.annotations.Nullable;

/** A function bound to the types of its arguments. */
public record Scalar(SqlType type, Body body) {
  /** Computes the result from values of the bound types. It neither keeps nor changes the array. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object apply(@Nullable Object[] arguments);
  }
}
