package io.tailrace.engine.task;

import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.spi.Origin;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import java.util.List;

/** Splits a range of changes into ranges of equal rows, which are read side by side. */
public record TileChangesTask(Origin origin, LsnRange range, int count)
    implements Task<List<LsnRange>> {
  @Override
  public List<LsnRange> run(TaskContext context) {
    return new RangePlanner(context.limits().floorRows())
        .ranges(range, context.source().tileChanges(origin, range, count, context.cancellation()));
  }
}
