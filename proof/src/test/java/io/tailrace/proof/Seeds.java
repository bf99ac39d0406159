package io.tailrace.proof;

import io.tailrace.proof.oracle.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The command behind {@code proof/run seeds}: runs many seeds, or replays one. */
public final class Seeds {
  private Seeds() {}

  /** Takes {@code FIRST-LAST}, or {@code SEED} with an optional {@code --shrink}. */
  public static void main(String[] arguments) {
    Matcher range =
        Pattern.compile("(\\d{1,18})(?:-(\\d{1,18})|( --shrink))?")
            .matcher(String.join(" ", arguments));
    if (!range.matches()) {
      System.err.println("Usage: proof/run seeds FIRST-LAST, or proof/run seeds SEED [--shrink]");
      System.exit(2);
    }
    long first = Long.parseLong(range.group(1));
    boolean passed =
        range.group(2) == null
            ? replay(first, range.group(3) != null)
            : sweep(first, Long.parseLong(range.group(2)));
    System.exit(passed ? 0 : 1);
  }

  private static boolean replay(long seed, boolean shrink) {
    Simulation.Result result = Simulation.run(seed);
    if (shrink && result.failure().isPresent()) {
      result = Simulation.shrink(result);
    }
    result.trace().forEach(System.out::println);
    System.out.println("Seed " + seed + " with " + result.hazards());
    result
        .failure()
        .ifPresentOrElse(
            failure -> failure.printStackTrace(System.out), () -> System.out.println("passed"));
    return result.failure().isEmpty();
  }

  /** A failure on another thread arrives wrapped. */
  private static Throwable innermost(Throwable failure) {
    return failure.getCause() instanceof Violation cause ? innermost(cause) : failure;
  }

  private static boolean sweep(long first, long last) {
    Tally tally = new Tally();
    List<Long> failed = new ArrayList<>();
    for (long seed = first; seed <= last; seed++) {
      Simulation.Result result = Simulation.run(seed);
      tally.addAll(result.tally());
      tally.add("seeds", 1);
      if (result.failure().isPresent()) {
        failed.add(seed);
        System.out.println("Seed " + seed + " failed: " + innermost(result.failure().get()));
      }
      if (seed % 100 == 0) {
        System.err.println("Done up to seed " + seed);
      }
    }
    System.out.print(tally);
    System.out.println(failed.size() + " failed " + failed);
    return tally.get("seeds") > 0 && failed.isEmpty();
  }
}
