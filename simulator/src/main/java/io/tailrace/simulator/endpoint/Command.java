package io.tailrace.simulator.endpoint;

/** The kind of a finished statement. Drivers report update counts for the writing kinds only. */
public enum Command {
  SELECT,
  INSERT,
  UPDATE,
  DELETE,
  MERGE,
  /** Any CREATE, ALTER, DROP, GRANT or TRUNCATE. */
  DDL,
  OTHER
}
