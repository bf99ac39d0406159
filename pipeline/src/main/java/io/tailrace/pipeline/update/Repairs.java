package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.staging.StagingStore;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.state.TableState;
import java.io.IOException;

/** Holds the pipeline's lock for repairs, and enters them in its state and its event log. */
public final class Repairs implements AutoCloseable {
  private final PipelineSpec pipeline;
  private final Environment environment;
  private final Storage.Lock lock;

  private Repairs(PipelineSpec pipeline, Environment environment, Storage.Lock lock) {
    this.pipeline = pipeline;
    this.environment = environment;
    this.lock = lock;
  }

  public static Repairs lock(PipelineSpec pipeline, Environment environment) throws IOException {
    return new Repairs(
        pipeline,
        environment,
        environment
            .storage()
            .tryLock(pipeline.lockFile())
            .orElseThrow(
                () ->
                    new TailraceException(
                        ErrorCode.UPDATE_RUNNING,
                        "An update of %s is running, and a repair needs its lock."
                            .formatted(pipeline.name()),
                        "Wait for it to end, or stop 'tailrace serve' for the repair.")));
  }

  /** No flow owns it, so the next update removes what a crash leaves there. */
  public String stagingFolder(Destination table) {
    return StagingStore.folder(pipeline, table) + "+repair";
  }

  /** Keeps the last cut from showing the version that was wrong. */
  public void record(Destination table, TableState state, long version, long keys) {
    PipelineState.read(pipeline, environment.storage())
        .afterRepair(table, state, version)
        .write(pipeline, environment.storage());
    EventLog events = new EventLog(pipeline, environment, UpdateListener.NONE);
    events.onNotice(new Notices.Repaired(table, keys, version));
    events.write();
  }

  @Override
  public void close() {
    lock.close();
  }
}
