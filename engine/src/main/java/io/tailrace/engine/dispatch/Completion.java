package io.tailrace.engine.dispatch;

/** The end of the task that was submitted under this id. */
public record Completion(long id, Outcome outcome) {}
