package io.tailrace.simulator.engine.catalog;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A system view. */
public record View(Shape shape, Function<Caller, List<@Nullable Object[]>> rows) {
  public static View of(String columns, Function<Caller, List<@Nullable Object[]>> rows) {
    return new View(new Shape(columns), rows);
  }
}
