package io.tailrace.simulator.endpoint;

import io.tailrace.simulator.value.SqlType;
import org.jspecify.annotations.Nullable;

/** An argument of a remote call. Its name is empty when it goes by position, else starts with @. */
public record Parameter(
    String name, SqlType type, @Nullable Object value, boolean output, boolean useDefault) {
  public static Parameter input(SqlType type, @Nullable Object value) {
    return new Parameter("", type, value, false, false);
  }

  public Parameter withValue(@Nullable Object newValue) {
    return new Parameter(name, type, newValue, output, useDefault);
  }
}
