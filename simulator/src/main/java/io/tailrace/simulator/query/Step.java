package io.tailrace.simulator.query;

/** A running plan. Each step puts the next combination of rows into the plan's slots. */
@FunctionalInterface
interface Step {
  Step EMPTY = () -> false;

  /** False at the end, after which it must not be called again. */
  boolean next();
}
