package io.tailrace.proof;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A seed's chance, and the record of what it chose. Each hazard has its own stream of numbers, so
 * that leaving one out disturbs the others little.
 */
final class Dice {
  final Tally tally = new Tally();

  private final SplittableRandom root;
  private final Map<Hazard, SplittableRandom> streams = new EnumMap<>(Hazard.class);
  private final Set<Hazard> enabled = EnumSet.noneOf(Hazard.class);
  private final Set<Hazard> fired = EnumSet.noneOf(Hazard.class);
  private final List<String> trace = new ArrayList<>();
  private boolean calm;

  /** Each seed takes only some of the allowed hazards, since all at once would mask each other. */
  Dice(long seed, Set<Hazard> allowed) {
    root = new SplittableRandom(seed);
    for (Hazard hazard : Hazard.values()) {
      streams.put(hazard, root.split());

      if (root.nextDouble() < hazard.share() && allowed.contains(hazard)) {
        enabled.add(hazard);
      }
    }
  }

  SplittableRandom newStream() {
    return root.split();
  }

  Set<Hazard> enabled() {
    return Collections.unmodifiableSet(enabled);
  }

  synchronized boolean rolls(Hazard hazard, double chance) {
    return streams.get(hazard).nextDouble() < chance && enabled.contains(hazard) && !calm;
  }

  synchronized boolean strikes(Hazard hazard, double chance, String where) {
    boolean strikes = rolls(hazard, chance);
    if (strikes) {
      fired(hazard, where);
    }
    return strikes;
  }

  synchronized void fired(Hazard hazard, String where) {
    fired.add(hazard);
    count(hazard.toString(), 1);
    note(hazard + " " + where);
  }

  synchronized boolean hasFired(Hazard hazard) {
    return fired.contains(hazard);
  }

  /** From now on no hazard fires. */
  synchronized void calm() {
    calm = true;
  }

  synchronized void count(String what, long times) {
    tally.add(what, times);
  }

  synchronized void note(String line) {
    trace.add(line);
  }

  synchronized List<String> trace() {
    return List.copyOf(trace);
  }

  static <T> T pick(SplittableRandom random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
