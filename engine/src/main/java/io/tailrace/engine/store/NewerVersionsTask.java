package io.tailrace.engine.store;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import java.util.List;

/** Finds those of some tables' versions that are no longer the latest. */
public record NewerVersionsTask(List<TableSnapshot> tables) implements Task<List<TableSnapshot>> {
  @Override
  public List<TableSnapshot> run(TaskContext context) {
    return tables.stream().filter(table -> isOutdated(table, context)).toList();
  }

  private static boolean isOutdated(TableSnapshot table, TaskContext context) {
    context.cancellation().check();
    try {
      return !table.latest().equals(table);
    } catch (TailraceException unreadable) {
      // Opening it again reports that.
      return true;
    }
  }
}
