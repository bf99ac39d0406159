package io.tailrace.simulator.value;

import org.jspecify.annotations.Nullable;

/** A value, possibly NULL, with its type. */
public record TypedValue(SqlType type, @Nullable Object value) {}
