package io.tailrace.proof;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** How often each thing happened. */
public final class Tally {
  private final Map<String, Long> counts = new TreeMap<>();

  public synchronized void add(String what, long times) {
    counts.merge(what, times, Long::sum);
  }

  public void addAll(Tally other) {
    other.counts.forEach(this::add);
  }

  public synchronized long get(String what) {
    return counts.getOrDefault(what, 0L);
  }

  @Override
  public synchronized String toString() {
    StringBuilder table = new StringBuilder();
    counts.forEach(
        (what, count) -> table.append(String.format(Locale.ROOT, "%,10d  %s%n", count, what)));
    return table.toString();
  }
}
