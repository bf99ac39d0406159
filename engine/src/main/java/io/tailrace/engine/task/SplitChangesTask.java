package io.tailrace.engine.task;

import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.ChangeSplit;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import java.util.List;

/** Splits a read of changes into reads of equal rows, which are made side by side. */
public record SplitChangesTask(ChangeRead read, int parts) implements Task<List<ChangeSplit>> {
  @Override
  public List<ChangeSplit> run(TaskContext context) {
    return context
        .source()
        .splitChanges(read, parts, context.limits().floorRows(), context.cancellation());
  }
}
