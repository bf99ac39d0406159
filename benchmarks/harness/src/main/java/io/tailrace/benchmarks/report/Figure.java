package io.tailrace.benchmarks.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A ratio or a count, and the bounds that it should keep.
 *
 * @param value a median, or a ratio of medians
 * @param least the lowest value that any runs give
 */
public record Figure(
    String name,
    double value,
    double least,
    double most,
    @Nullable Double atLeast,
    @Nullable Double atMost) {

  public static Figure of(String name, List<? extends Number> samples) {
    Spread spread = Spread.of(samples);
    return new Figure(name, spread.median(), spread.least(), spread.most(), null, null);
  }

  public static Figure ratio(String name, Spread above, Spread below) {
    return new Figure(
        name,
        above.median() / below.median(),
        above.least() / below.most(),
        above.most() / below.least(),
        null,
        null);
  }

  public Figure mustReach(double bound) {
    return new Figure(name, value, least, most, bound, atMost);
  }

  public Figure mustNotPass(double bound) {
    return new Figure(name, value, least, most, atLeast, bound);
  }

  public boolean holds() {
    return (atLeast == null || value >= atLeast) && (atMost == null || value <= atMost);
  }
}
