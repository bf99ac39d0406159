package io.tailrace.simulator.storage;

import java.time.Instant;
import java.util.List;

/** What one transaction logged in one database. */
public record CommittedTransaction(
    long beginLsn,
    long commitLsn,
    Instant beginTime,
    Instant commitTime,
    List<LogRecord> records) {}
