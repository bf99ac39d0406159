package io.tailrace.pipeline.task;

import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Storage;
import io.tailrace.sqlserver.SqlServer;

/**
 * What a task finds where it runs.
 *
 * @param inDriver whether that is the driver's process, so that small results may stay in memory
 */
public record TaskContext(
    Storage storage,
    SqlServer source,
    Cancellation cancellation,
    Limits tuning,
    boolean inDriver) {}
