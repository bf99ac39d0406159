package io.tailrace.engine.store;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;

/**
 * Removes the files of a table that had expired at a time.
 *
 * @param keepFromVersion the oldest version that must stay readable
 */
public record ExpireTask(String folder, long keepFromVersion, Instant now)
    implements Task<Boolean> {
  /** The same for the pipeline's own files: its event log, and what killed writes have left. */
  public record OfPipeline(PipelineSpec pipeline, Instant now) implements Task<Boolean> {
    @Override
    public Boolean run(TaskContext context) {
      String events = pipeline.eventLogFolder();
      context
          .tables()
          .load(events)
          .ifPresent(
              log -> context.tables().expire(events, log.version(), now, context.cancellation()));
      try {
        context.storage().removeLeftovers(pipeline.stateFolder(), now.minus(Duration.ofDays(1)));
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
      return true;
    }
  }

  @Override
  public Boolean run(TaskContext context) {
    context.tables().expire(folder, keepFromVersion, now, context.cancellation());
    return true;
  }
}
