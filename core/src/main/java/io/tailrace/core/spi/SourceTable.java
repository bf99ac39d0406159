package io.tailrace.core.spi;

import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import java.util.List;

/**
 * What a snapshot needs to know of its table, as the source shows it now.
 *
 * @param splitKey a unique key that allows no null, or nothing
 * @param splittable whether the table can be read in splits of that key
 * @param snapshotIsolation whether the database allows it
 */
public record SourceTable(
    TableName name,
    List<SourceColumn> splitKey,
    boolean splittable,
    boolean snapshotIsolation,
    long estimatedRows) {}
