package io.tailrace.cli;

import java.util.List;

/**
 * A service by which a distribution offers more commands than the common ones. tailrace-spark.jar
 * has none, since every executor fetches it and would have no use for DuckDB or the simulator.
 */
public interface CommandSet {
  /** All of the distribution's commands, the common ones included, in the order of the help. */
  List<Class<?>> including(List<Class<?>> common);
}
