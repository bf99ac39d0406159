package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Cancellation;
import java.time.Instant;
import java.util.Optional;

/** Decides what a failure does to its flow: look again, refresh, or stop that table alone. */
record Faults(Context context) {
  /** A source that differs from its catalog this often in a row will not settle by asking again. */
  private static final int MOST_SURPRISES = 3;

  /** Runs one flow's part of a step. What goes wrong in it touches no other flow. */
  void guard(Flow flow, Runnable part) {
    try {
      if (flow.failure.isEmpty()) {
        part.run();
      }
    } catch (RuntimeException failure) {
      handle(flow, failure);
    }
  }

  void handle(Flow flow, RuntimeException failure) {
    if (failure instanceof Cancellation.Cancelled || TailraceException.concernsAllTables(failure)) {
      throw failure;
    }
    flow.polled = Optional.empty();
    if (failure instanceof SchemaDrift surprise) {
      // The next review reads the catalog again, and keeps the work only if it still fits.
      // Until then, more ranges may meet the same surprise.
      boolean isNew = flow.description.isPresent() || flow.job.isEmpty();
      flow.description = Optional.empty();
      if (isNew && ++flow.catalogSurprises > MOST_SURPRISES) {
        stop(flow, FlowErrors.keepsChanging(flow, surprise));
      }
      return;
    }
    TailraceException error = TailraceException.of(failure);
    boolean breaksTable =
        error.code().curedByFullRefresh() || error.code() == ErrorCode.KEY_NOT_UNIQUE;
    if (breaksTable || error.code() == ErrorCode.STATE_DAMAGED) {
      flow.discardWork();
    }
    if (breaksTable
        && flow.stored.isPresent()
        && flow.broken.isEmpty()
        && mayRefresh(flow, error)) {
      flow.broken = Optional.of(error);
      flow.binding = Optional.empty();
      context
          .events()
          .warn(flow, error.code().name(), error.problem() + " A full refresh replaces its rows.");
    } else {
      stop(flow, error);
    }
  }

  void stop(Flow flow, TailraceException error) {
    if (flow.isActive()) {
      context.events().flowFailed(flow, error);
    }
    flow.failure = flow.failure.or(() -> Optional.of(error));
  }

  private boolean mayRefresh(Flow flow, TailraceException error) {
    Instant last = flow.stored.orElseThrow().refreshedAt();
    boolean byPolicy =
        error.code().curedByFullRefresh()
            && flow.configuration()
                .autoRefreshInterval()
                .filter(
                    interval ->
                        last == null || !context.clock().now().isBefore(last.plus(interval)))
                .isPresent();
    return (byPolicy || flow.refreshRequested) && context.admitsRefresh(flow);
  }
}
