package io.tailrace.core.spi;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Notice;
import java.util.List;

/**
 * One database, read in one way. Reads may come from many threads, but there is one discovery or
 * poll at a time, and the discovery comes first.
 */
public interface Source extends SourceReader {
  /** What the source holds, and what it has to say about the connection's settings. */
  record Discovery(SourceCatalog catalog, List<Notice> notices) {}

  Discovery discover(Cancellation cancellation);

  /**
   * Tells each table what it must do next. That is one round trip, unless a table is new to the
   * source or its schema has changed. It throws only for what concerns all tables.
   */
  PollResult poll(PollRequest request, Cancellation cancellation);
}
