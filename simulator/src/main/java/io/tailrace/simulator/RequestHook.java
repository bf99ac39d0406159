package io.tailrace.simulator;

/** Decides what happens to each request from a client. */
@FunctionalInterface
public interface RequestHook {
  /** Called on the connection's thread before the request runs. It may run scripts or block. */
  Fault before(Request request);
}
