package io.tailrace.api;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One update of a pipeline: set its options, then {@link #run} it once. Only {@link #cancel} may be
 * called from another thread.
 */
public final class Update {
  private final PipelineSpec spec;
  private final Cancellation cancellation = new Cancellation();
  private final AtomicBoolean started = new AtomicBoolean();
  private final List<Consumer<? super PipelineEvent>> listeners = new ArrayList<>();
  private List<String> tables = List.of();
  private boolean refreshAll;
  private List<String> refreshTables = List.of();
  private Optional<Duration> maxRuntime = Optional.empty();

  Update(PipelineSpec spec) {
    this.spec = spec;
  }

  /** Updates only these source tables, each given as {@code SCHEMA.TABLE}. */
  public Update tables(Collection<String> sourceTables) {
    if (sourceTables.isEmpty()) {
      throw new IllegalArgumentException("Name at least one table.");
    }
    tables = List.copyOf(sourceTables);
    return this;
  }

  /** Takes a new snapshot of every table of this update. */
  public Update fullRefresh() {
    refreshAll = true;
    return this;
  }

  /** Takes a new snapshot of these source tables, each given as {@code SCHEMA.TABLE}. */
  public Update fullRefresh(Collection<String> sourceTables) {
    refreshTables = List.copyOf(sourceTables);
    return this;
  }

  /** Takes the place of the pipeline's {@code max_runtime}. */
  public Update maxRuntime(Duration cap) {
    if (cap.isNegative() || cap.isZero()) {
      throw new IllegalArgumentException("The maximum runtime must be longer than zero.");
    }
    maxRuntime = Optional.of(cap);
    return this;
  }

  /**
   * Adds a listener. The update waits for it, so it must be quick. If it throws, the update is
   * cancelled and {@link #run} throws that exception.
   */
  public Update onEvent(Consumer<? super PipelineEvent> listener) {
    listeners.add(Objects.requireNonNull(listener));
    return this;
  }

  /**
   * Runs the update on this thread until it stops. A failure on the way is in the result.
   *
   * @throws PipelineException if it cannot start: {@code UPDATE_RUNNING} while another update of
   *     the pipeline runs, {@code INVALID_USAGE} for a table that is not in the pipeline
   * @throws IllegalStateException if it has been run before
   */
  public UpdateResult run() {
    if (started.getAndSet(true)) {
      throw new IllegalStateException("An update runs once. Ask the pipeline for a new one.");
    }
    UpdateRequest request =
        new UpdateRequest(
            UpdateRequest.Cause.API_CALL, tables, refreshAll, refreshTables, maxRuntime, false);
    Relay relay = new Relay();
    UpdateReport report;
    try {
      report = new UpdateRunner(spec).run(request, relay, cancellation);
    } catch (TailraceException e) {
      throw new PipelineException(e);
    }
    if (relay.failure != null) {
      throw relay.failure;
    }
    return new UpdateResult(report);
  }

  /** Asks the update to stop, and returns at once. The next update resumes where it stopped. */
  public void cancel() {
    cancellation.cancel();
  }

  /** Keeps a listener's exception out of the update, which would record it as a table's fault. */
  private final class Relay implements UpdateListener {
    private volatile @Nullable RuntimeException failure;

    @Override
    public void onEvent(Event event) {
      if (failure != null) {
        return;
      }
      try {
        listeners.forEach(listener -> listener.accept(new PipelineEvent(event)));
      } catch (RuntimeException e) {
        failure = e;
        cancel();
      }
    }
  }
}
