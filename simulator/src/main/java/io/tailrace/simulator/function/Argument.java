package io.tailrace.simulator.function;

import io.tailrace.simulator.value.SqlType;
import org.jspecify.annotations.Nullable;

/** What is known of an argument before any row is read. The constant is null unless it is one. */
public record Argument(SqlType type, @Nullable Object constant) {
  public static Argument of(SqlType type) {
    return new Argument(type, null);
  }
}
