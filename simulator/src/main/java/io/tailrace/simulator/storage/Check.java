package io.tailrace.simulator.storage;

import io.tailrace.simulator.syntax.Expression;

/** A check constraint, with its source text. */
public record Check(int objectId, String name, Expression condition, String text) {}
