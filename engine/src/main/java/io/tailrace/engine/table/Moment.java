package io.tailrace.engine.table;

import io.tailrace.core.spi.Clock;
import io.tailrace.engine.job.TaskLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * What a transition may know of the world.
 *
 * @param ticks as {@link Clock#ticks}
 * @param ids gives fresh ids
 */
public record Moment(Instant now, Duration ticks, TaskLimits limits, Supplier<String> ids) {}
