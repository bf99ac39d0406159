package io.tailrace.simulator.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A type as written. Synonyms such as {@code integer} and {@code double precision} are replaced by
 * the system type's name.
 *
 * @param arguments the length, or the precision and scale; {@link #MAX} stands for {@code max}
 */
public record TypeName(@Nullable String schema, String name, List<Integer> arguments) {
  public static final int MAX = -1;
}
