package io.tailrace.sqlserver.schema;

import java.util.List;

/** A unique index that covers every row: neither filtered nor disabled. */
public record UniqueIndex(String name, boolean primary, List<Integer> columnIds) {}
