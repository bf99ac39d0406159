package io.tailrace.engine.coordinator;

import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.Source;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;

/** Asks the source what each table must do next. */
public record PollTask(Source source, PollRequest request) implements Task<PollResult> {
  @Override
  public PollResult run(TaskContext context) {
    return source.poll(request, context.cancellation());
  }
}
