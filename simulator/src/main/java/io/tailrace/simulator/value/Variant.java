package io.tailrace.simulator.value;

/** The content of a sql_variant that is not NULL. */
public record Variant(SqlType type, Object value) {}
