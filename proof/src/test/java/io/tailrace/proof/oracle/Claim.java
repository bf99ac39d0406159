package io.tailrace.proof.oracle;

import java.time.Instant;

/**
 * Where a commit, a cut or a report says that a table is.
 *
 * @param time the position's
 * @param notBefore the moment of the source's {@link Timeline} that the table is said to have
 *     passed
 */
public record Claim(String lsn, Instant time, int notBefore) {}
