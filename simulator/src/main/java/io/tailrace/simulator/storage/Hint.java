package io.tailrace.simulator.storage;

/** A table hint that changes how rows are locked. */
public enum Hint {
  NOLOCK,
  READCOMMITTED,
  READCOMMITTEDLOCK,
  REPEATABLEREAD,
  HOLDLOCK,
  READPAST,
  NOWAIT,
  UPDLOCK,
  TABLOCK,
  TABLOCKX
}
