package io.tailrace.simulator.endpoint;

/** What a client presents. An empty database means the login's default one. */
public record Login(String user, String password, String database, String program, String host) {}
