package io.tailrace.sqlserver.direct;

/** What a source is polled for. */
public enum Pace {
  /** A single look, as by {@code status}. */
  LOOK,
  /** An update that ends once it has caught up. */
  ONCE,
  CONTINUOUS
}
