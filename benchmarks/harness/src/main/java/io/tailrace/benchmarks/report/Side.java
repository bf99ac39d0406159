package io.tailrace.benchmarks.report;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** What one program took for one piece of work, in seconds. */
public record Side(String work, String program, Spread wall, Spread cpu, Spread simulatorCpu) {
  static Side of(String work, String program, List<Cost> runs) {
    return new Side(
        work, program, of(runs, Cost::wall), of(runs, Cost::cpu), of(runs, Cost::simulatorCpu));
  }

  private static Spread of(List<Cost> runs, ToDoubleFunction<Cost> quantity) {
    return Spread.of(runs.stream().map(quantity::applyAsDouble).toList());
  }
}
