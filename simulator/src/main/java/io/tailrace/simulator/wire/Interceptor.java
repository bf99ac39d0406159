package io.tailrace.simulator.wire;

/** Sees what clients send, on the thread of their connection, and may disturb the answer. */
public interface Interceptor {
  /** Called for every attempt, before the password is checked. */
  void login(int connection, String program);

  /** Called before a request runs. A prepared statement is given by its text. */
  void request(int connection, String program, String sql, Exchange exchange);
}
