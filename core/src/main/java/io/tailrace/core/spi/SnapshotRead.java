package io.tailrace.core.spi;

import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a read of a source table found, with times by the server's clock.
 *
 * @param lastRead no commit after this time is in the rows
 * @param heldThrough every commit up to this time is in the rows; known only for whole scans
 */
public record SnapshotRead(long rows, Instant lastRead, @Nullable Instant heldThrough)
    implements Serializable {}
