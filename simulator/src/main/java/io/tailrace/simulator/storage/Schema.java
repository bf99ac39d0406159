package io.tailrace.simulator.storage;

/** A schema of a database. */
public record Schema(int id, String name) {}
