package io.tailrace.engine.job;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.engine.dispatch.Completion;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Priority;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs the steps of one piece of progress on a dispatcher that has nothing else to do. */
public final class StepRunner {
  private StepRunner() {}

  /**
   * Goes on until the progress calls for no more steps, and throws the first failure.
   *
   * @param plan is applied before each look at the steps
   */
  public static <P> P finish(
      P start,
      UnaryOperator<P> plan,
      Function<P, List<Step<P, ?>>> steps,
      Dispatcher dispatcher,
      @Nullable SourceReader source) {
    Cancellation cancellation = dispatcher.context().cancellation();
    Map<Long, Step<P, ?>> running = new HashMap<>();
    P progress = start;
    try {
      while (true) {
        cancellation.check();
        progress = plan.apply(progress);
        for (Step<P, ?> step : steps.apply(progress)) {
          if (running.values().stream().noneMatch(other -> other.key().equals(step.key()))) {
            running.put(
                dispatcher.submit(
                    step.task(), step.lane(), Priority.NORMAL, StepRunner.class, source),
                step);
          }
        }
        if (running.isEmpty()) {
          return progress;
        }
        Completion ended = dispatcher.next(Duration.ofDays(1), cancellation).orElse(null);
        Step<P, ?> step = ended == null ? null : running.remove(ended.id());
        if (ended != null && step != null) {
          progress = after(progress, step, ended.outcome());
        }
      }
    } finally {
      running.keySet().forEach(dispatcher::cancel);
    }
  }

  @SuppressWarnings("unchecked") // The outcome is that of the step's task.
  private static <P, R> P after(P progress, Step<P, R> step, Outcome outcome) {
    if (outcome instanceof Outcome.Done done) {
      return step.advance().apply(progress, (R) done.result(), done.took());
    }
    throw outcome.cause();
  }
}
