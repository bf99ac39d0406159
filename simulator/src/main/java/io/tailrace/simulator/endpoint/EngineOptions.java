package io.tailrace.simulator.endpoint;

import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Set;

/** How a server starts. The version is the release year, and the password is that of sa. */
public record EngineOptions(
    String password,
    Duration scanInterval,
    int serverVersion,
    Clock clock,
    ZoneId timeZone,
    Duration idleInterval,
    Set<Variation> variations) {
  public boolean has(Variation variation) {
    return variations.contains(variation);
  }

  /** The first number of the product version: 13 for 2016. */
  public int majorVersion() {
    return switch (serverVersion) {
      case 2016 -> 13;
      case 2017 -> 14;
      case 2019 -> 15;
      case 2022 -> 16;
      default ->
          throw new IllegalArgumentException(
              "The server version must be 2016, 2017, 2019 or 2022, not " + serverVersion + ".");
    };
  }
}
