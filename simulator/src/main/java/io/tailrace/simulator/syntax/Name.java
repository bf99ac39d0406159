package io.tailrace.simulator.syntax;

import org.jspecify.annotations.Nullable;

/** The name of an object, without quotes. A table variable keeps its {@code @}. */
public record Name(@Nullable String database, @Nullable String schema, String object) {
  public static Name of(String object) {
    return new Name(null, null, object);
  }

  /** The name as error messages show it. */
  @Override
  public String toString() {
    if (database != null) {
      return database + "." + (schema == null ? "" : schema) + "." + object;
    }
    return schema == null ? object : schema + "." + object;
  }
}
