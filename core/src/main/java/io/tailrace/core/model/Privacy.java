package io.tailrace.core.model;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of a table are hashed, and which of its listed names it may lack.
 *
 * @param hashColumns names, in which {@code *} stands for any text and {@code ?} for one character
 * @param hashKey present if any column is listed
 * @param sharedNames those of {@code exclude_columns} and {@code hash_columns} that were written
 *     above a {@code table} item, so that only some table needs to have them
 */
public record Privacy(
    List<String> hashColumns, @Nullable HashKey hashKey, Set<String> sharedNames) {
  public static final Privacy NONE = new Privacy(List.of(), null, Set.of());

  /** Whether a stored column with this {@link HashKey#id} was hashed under the present key. */
  public boolean hasKey(String id) {
    return hashKey != null && hashKey.id().equals(id);
  }
}
