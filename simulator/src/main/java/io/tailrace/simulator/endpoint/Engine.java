package io.tailrace.simulator.endpoint;

/** A running database server, apart from its network protocol. */
public interface Engine extends AutoCloseable {
  /** Opens a session, or throws a {@link io.tailrace.simulator.value.SqlError}: 18456 or 4060. */
  Session login(Login login);

  /** Opens a session as sa in master, whatever the password is by now. */
  Session administrator();

  @Override
  void close();
}
