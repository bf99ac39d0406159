package io.tailrace.simulator.storage;

/** A lock on a whole table. */
public enum LockMode {
  SCHEMA_STABILITY,
  INTENT_SHARED,
  INTENT_EXCLUSIVE,
  SHARED,
  EXCLUSIVE,
  SCHEMA_MODIFICATION;

  boolean conflictsWith(LockMode other) {
    return switch (this) {
      case SCHEMA_STABILITY -> other == SCHEMA_MODIFICATION;
      case INTENT_SHARED -> other == SCHEMA_MODIFICATION || other == EXCLUSIVE;
      case INTENT_EXCLUSIVE -> other == SHARED || INTENT_SHARED.conflictsWith(other);
      case SHARED -> other == INTENT_EXCLUSIVE || INTENT_SHARED.conflictsWith(other);
      case EXCLUSIVE -> other != SCHEMA_STABILITY;
      case SCHEMA_MODIFICATION -> true;
    };
  }
}
