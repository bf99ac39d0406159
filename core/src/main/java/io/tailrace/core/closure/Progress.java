package io.tailrace.core.closure;

import java.time.Instant;
import java.util.Optional;

/**
 * Where an update stands, for the tables that have not failed.
 *
 * @param backlogApplied whether all that was captured when the minimum runtime passed is applied
 * @param snapshotPending whether a snapshot is under way
 * @param waitingForCapture whether a snapshot cannot start until capture has moved on
 * @param oldestPending the commit time of the oldest captured change that is not applied
 */
public record Progress(
    CaptureWatch capture,
    boolean backlogApplied,
    boolean snapshotPending,
    boolean waitingForCapture,
    Optional<Instant> oldestPending,
    boolean schemaChanged) {}
