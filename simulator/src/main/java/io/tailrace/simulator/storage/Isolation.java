package io.tailrace.simulator.storage;

/** A transaction isolation level. */
public enum Isolation {
  READ_UNCOMMITTED,
  READ_COMMITTED,
  REPEATABLE_READ,
  SERIALIZABLE,
  SNAPSHOT
}
