package io.tailrace.engine.job;

import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Task;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A task that some progress calls for, and what its result makes of that progress. Steps run side
 * by side, so the result is applied to the progress as it is by then.
 *
 * @param key the same for as long as the same work is called for
 */
public record Step<P, R>(Object key, Lane lane, Task<R> task, Advance<P, R> advance) {

  public interface Advance<P, R> {
    P apply(P progress, R result, Duration took);
  }

  /** The same step, as one of a whole that holds the progress. */
  <W> Step<W, R> within(Function<W, P> part, BiFunction<W, P, W> replace) {
    return new Step<>(
        key,
        lane,
        task,
        (whole, result, took) ->
            replace.apply(whole, advance.apply(part.apply(whole), result, took)));
  }
}
