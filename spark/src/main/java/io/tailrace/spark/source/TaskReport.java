package io.tailrace.spark.source;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one task has read.
 *
 * @param partition tells a second run of a task from another task
 * @param readTime without the time that the reader waited for Spark
 */
record TaskReport(
    int partition, long rows, long sizeBytes, Duration readTime, @Nullable Position position)
    implements Serializable {}
