package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import java.io.Serializable;
import java.time.Instant;

/**
 * How a merge records what it changes.
 *
 * @param syncedAt later than that of every stored row
 * @param position the table's, after the merge
 * @param oldValues false if the stored rows come with their keys alone
 * @param renews whether every stored row gets the new time
 */
public record Recording(Instant syncedAt, Lsn position, boolean oldValues, boolean renews)
    implements Serializable {}
