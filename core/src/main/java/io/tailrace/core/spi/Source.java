package io.tailrace.core.spi;

import io.tailrace.core.error.Cancellation;

/**
 * One database, read in one way. Reads may come from many threads, but there is one poll at a time,
 * and the database is discovered before the first.
 */
public interface Source extends SourceReader {
  /**
   * Tells each table what it must do next, in very few round trips whatever their number. It throws
   * only for what concerns all tables.
   */
  PollResult poll(PollRequest request, Cancellation cancellation);
}
