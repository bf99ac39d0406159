package io.tailrace.core.select;

import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableName;

/**
 * A source table that an earlier update replicated.
 *
 * @param source its name when it was first selected
 */
public record KnownFlow(Destination destination, TableName source, int sourceObjectId) {}
