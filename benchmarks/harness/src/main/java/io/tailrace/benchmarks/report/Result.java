package io.tailrace.benchmarks.report;

import java.util.ArrayList;
import java.util.List;

/** All that one case has measured. */
public record Result(String name, Conditions conditions, List<Side> sides, List<Figure> figures) {
  /**
   * Where and when a case ran.
   *
   * @param load the machine's load average as the case began
   */
  public record Conditions(String started, double scale, int cores, String java, double load) {}

  public Result(String name, Conditions conditions) {
    this(name, conditions, new ArrayList<>(), new ArrayList<>());
  }

  public Side add(String work, String program, List<Cost> runs) {
    Side side = Side.of(work, program, runs);
    sides.add(side);
    return side;
  }

  public void add(Figure figure) {
    figures.add(figure);
  }
}
