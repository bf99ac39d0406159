package io.tailrace.simulator;

/** A client's request: the connection's number, its application name and the SQL text. */
public record Request(int connection, String program, String sql) {}
