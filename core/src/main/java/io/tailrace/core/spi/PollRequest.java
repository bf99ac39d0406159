package io.tailrace.core.spi;

import io.tailrace.core.log.Position;
import java.util.List;
import java.util.Optional;

/**
 * What one poll asks.
 *
 * @param rowLimit the most change rows of one table in the next batch
 * @param quietAt a head up to which everything is dealt with. While the head stays there, the
 *     source need not look at any table.
 * @param inUse the origins of all the pipeline's tables and jobs, asked about or not. Without them
 *     the source must change nothing on the server.
 */
public record PollRequest(
    List<PollTarget> targets,
    long rowLimit,
    Optional<Position> quietAt,
    Optional<List<Origin>> inUse) {}
