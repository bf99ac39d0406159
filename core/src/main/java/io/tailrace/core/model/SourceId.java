package io.tailrace.core.model;

import java.time.Duration;

/**
 * One database, read in one way. Its tables share their polls, positions and cuts.
 *
 * @param database as in {@link TableName}
 * @param readInterval zero for a method whose changes are followed as they come
 */
public record SourceId(String database, ReplicationMethod method, Duration readInterval) {}
