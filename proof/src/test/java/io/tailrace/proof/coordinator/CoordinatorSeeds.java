package io.tailrace.proof.coordinator;

import io.tailrace.proof.Tally;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The command behind {@code proof/run coordinator}: runs many seeds, or replays one with its trace.
 */
public final class CoordinatorSeeds {
  private CoordinatorSeeds() {}

  /** Takes {@code FIRST-LAST} or {@code SEED}. */
  public static void main(String[] arguments) {
    Matcher range =
        Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?").matcher(String.join(" ", arguments));
    if (!range.matches()) {
      System.err.println("Usage: proof/run coordinator FIRST-LAST, or proof/run coordinator SEED");
      System.exit(2);
    }
    long first = Long.parseLong(range.group(1));
    if (range.group(2) == null) {
      System.out.print(CoordinatorSimulation.run(first, Optional.of(System.out::println)));
      return;
    }
    Tally tally = new Tally();
    long failed = 0;
    for (long seed = first; seed <= Long.parseLong(range.group(2)); seed++) {
      try {
        tally.addAll(CoordinatorSimulation.run(seed, Optional.empty()));
        tally.add("seeds passed", 1);
      } catch (RuntimeException | AssertionError failure) {
        failed++;
        System.out.println("Seed " + seed + " failed: " + failure);
      }
    }
    System.out.println(tally + "" + failed + " failed");
    System.exit(failed == 0 && tally.get("seeds passed") > 0 ? 0 : 1);
  }
}
