package io.tailrace.core.rows;

import java.io.Serializable;

/** A column of a Delta table. Every one allows null. */
public record Field(String name, DataType type) implements Serializable {}
