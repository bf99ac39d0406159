package io.tailrace.benchmarks.report;

/** The seconds that one run took. CPU time is that of a whole process, with all its threads. */
public record Cost(double wall, double cpu, double simulatorCpu) {
  public Cost plus(Cost other) {
    return new Cost(wall + other.wall, cpu + other.cpu, simulatorCpu + other.simulatorCpu);
  }

  public Cost dividedBy(int count) {
    return new Cost(wall / count, cpu / count, simulatorCpu / count);
  }
}
