package io.tailrace.simulator.engine.catalog;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of a procedure by their names in lower case, converted and with defaults. */
public record Arguments(Map<String, @Nullable Object> values) {
  public @Nullable Object value(String name) {
    return values.get(name);
  }

  public @Nullable String text(String name) {
    return (String) values.get(name);
  }

  public @Nullable Long number(String name) {
    Object value = values.get(name);
    if (value instanceof Boolean bit) {
      return bit ? 1L : 0L;
    }
    return value == null ? null : ((Number) value).longValue();
  }

  public long number(String name, long ifNull) {
    Long number = number(name);
    return number == null ? ifNull : number;
  }
}
