package io.tailrace.sqlserver;

import java.time.Instant;
import java.util.Optional;

/**
 * When the log of one capture instance starts and ends, by the server's clock.
 *
 * @param oldestKept the time of the first commit that cleanup has spared
 */
public record LogTimes(Instant now, Optional<Instant> head, Optional<Instant> oldestKept) {}
