package io.tailrace.core.log;

/** One of the equal parts into which the server deals a batch's change rows. */
public record Tile(Lsn largestLsn, long rowCount) {}
