package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a name in FROM stands for. */
public sealed interface Relation {
  /** A table of any kind. */
  record Stored(Table table) implements Relation {}

  /** A system view or a table function. */
  record Computed(List<ResultColumn> columns, Producer producer) implements Relation {}

  /**
   * Makes the rows of one call of a function, or of a view, whose arguments are the object ids
   * sought.
   */
  @FunctionalInterface
  interface Producer {
    Cursor rows(@Nullable Object[] arguments);
  }
}
