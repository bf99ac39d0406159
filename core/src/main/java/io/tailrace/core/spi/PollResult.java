package io.tailrace.core.spi;

import io.tailrace.core.closure.CaptureJob;
import io.tailrace.core.event.Notice;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one poll saw.
 *
 * @param now by the source's clock
 * @param head how far its changes can be read; empty before capture's first scan
 * @param tables an answer for each target; empty if the head is the one at which all was quiet
 * @param catalog present if the tables to select from may have changed
 * @param altered whether the poll changed the source, so that another must follow at once
 */
public record PollResult(
    Instant now,
    Optional<Position> head,
    CaptureJob job,
    Optional<Map<Destination, TableSignal>> tables,
    Optional<SourceCatalog> catalog,
    boolean altered,
    List<Notice> notices) {}
