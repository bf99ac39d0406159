package io.tailrace.simulator.endpoint;

import io.tailrace.simulator.value.SqlType;

/** A column of a result set. The name of an expression without an alias is empty. */
public record ResultColumn(String name, SqlType type, boolean nullable) {}
