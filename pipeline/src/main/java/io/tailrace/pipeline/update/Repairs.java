package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.work.Staging;
import java.io.IOException;

/** Holds the pipeline's lock for repairs, and enters them in its state and its event log. */
public final class Repairs implements AutoCloseable {
  private final PipelineSpec pipeline;
  private final Environment seams;
  private final Storage.Lock lock;

  private Repairs(PipelineSpec pipeline, Environment seams, Storage.Lock lock) {
    this.pipeline = pipeline;
    this.seams = seams;
    this.lock = lock;
  }

  public static Repairs lock(PipelineSpec pipeline, Environment seams) throws IOException {
    return new Repairs(
        pipeline,
        seams,
        seams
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
    return new Staging(seams.storage(), pipeline, table).folder() + "+repair";
  }

  /** Keeps the last cut from showing the version that was wrong. */
  public void record(Destination table, TableState state, long version, long keys) {
    PipelineState.read(pipeline, seams.storage())
        .afterRepair(table, state, version)
        .write(pipeline, seams.storage());
    EventLog events = new EventLog(pipeline, seams, UpdateListener.NONE);
    events.repaired(table, keys, version);
    events.flush();
  }

  @Override
  public void close() {
    lock.close();
  }
}
