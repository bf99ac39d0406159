package io.tailrace.simulator.query;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows, one at a time. It needs no closing, and the arrays it gives are never changed. */
@FunctionalInterface
public interface Cursor {
  /** The next row, or null at the end. */
  @Nullable Object @Nullable [] next();

  static Cursor of(Iterable<@Nullable Object[]> rows) {
    Iterator<@Nullable Object[]> iterator = rows.iterator();
    return () -> iterator.hasNext() ? iterator.next() : null;
  }

  /** Reads all the rows that are left. */
  default List<@Nullable Object[]> toList() {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (@Nullable Object[] row = next(); row != null; row = next()) {
      rows.add(row);
    }
    return rows;
  }
}
