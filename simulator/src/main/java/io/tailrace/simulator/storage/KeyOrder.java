package io.tailrace.simulator.storage;

import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The order of rows by the key of an index. NULL sorts first. */
public final class KeyOrder implements Comparator<@Nullable Object[]> {
  private final int[] positions;
  private final boolean[] descending;
  private final List<Comparator<@Nullable Object>> comparators = new ArrayList<>();

  public KeyOrder(TableDefinition definition, List<Index.Key> keys) {
    positions = new int[keys.size()];
    descending = new boolean[keys.size()];
    for (int key = 0; key < positions.length; key++) {
      positions[key] = definition.position(keys.get(key).columnId());
      descending[key] = keys.get(key).descending();
      comparators.add(Values.comparator(definition.columns().get(positions[key]).type()));
    }
  }

  @Override
  public int compare(@Nullable Object[] left, @Nullable Object[] right) {
    for (int key = 0; key < positions.length; key++) {
      int order = compare(key, left[positions[key]], right[positions[key]]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** Whether the keys are stored alike, whatever their collations ignore. */
  boolean identical(@Nullable Object[] left, @Nullable Object[] right) {
    return compare(left, right) == 0
        && Arrays.stream(positions)
            .allMatch(
                position ->
                    !(left[position] instanceof String text) || text.equals(right[position]));
  }

  /** The rows whose first key columns hold these values, which are of the columns' own types. */
  public KeyRange startingWith(@Nullable Object... prefix) {
    return row -> {
      for (int key = 0; key < prefix.length; key++) {
        int order = compare(key, row[positions[key]], prefix[key]);
        if (order != 0) {
          return order;
        }
      }
      return 0;
    };
  }

  private int compare(int key, @Nullable Object left, @Nullable Object right) {
    int order = comparators.get(key).compare(left, right);
    return descending[key] ? -Integer.signum(order) : order;
  }
}
