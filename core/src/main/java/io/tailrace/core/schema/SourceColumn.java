package io.tailrace.core.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A column that the source table has now. */
public record SourceColumn(
    int id,
    String name,
    SourceType type,
    @Nullable String collation,
    boolean nullable,
    boolean computed)
    implements Serializable {}
