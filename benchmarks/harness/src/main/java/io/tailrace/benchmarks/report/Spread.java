package io.tailrace.benchmarks.report;

import java.util.List;

/** Repeated measurements of one quantity. */
public record Spread(double median, double least, double most, List<Double> samples) {
  public static Spread of(List<? extends Number> values) {
    List<Double> samples = values.stream().map(Number::doubleValue).toList();
    List<Double> sorted = samples.stream().sorted().toList();
    int count = sorted.size();
    double median = (sorted.get((count - 1) / 2) + sorted.get(count / 2)) / 2;
    return new Spread(median, sorted.get(0), sorted.get(count - 1), samples);
  }
}
