package io.tailrace.sqlserver.schema;

import io.tailrace.core.schema.SourceType;

/**
 * A column of a change table. It stays when its source column is dropped.
 *
 * @param id that of the source column
 * @param ordinal its bit in the update mask, from 1
 */
public record CapturedColumn(int id, int ordinal, String name, SourceType type) {}
