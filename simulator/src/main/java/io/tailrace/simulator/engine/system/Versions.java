package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Server;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a release of SQL Server calls itself, and which functions it has yet to get. */
public final class Versions {
  private static final Map<Integer, List<String>> FUNCTIONS_SINCE =
      Map.of(
          2017, List.of("STRING_AGG", "CONCAT_WS", "TRIM", "TRANSLATE"),
          2019, List.of("CURRENT_TIMEZONE", "APPROX_COUNT_DISTINCT"),
          2022,
              List.of(
                  "CURRENT_TIMEZONE_ID",
                  "GREATEST",
                  "LEAST",
                  "DATETRUNC",
                  "DATE_BUCKET",
                  "BIT_COUNT",
                  "GET_BIT",
                  "SET_BIT",
                  "LEFT_SHIFT",
                  "RIGHT_SHIFT"));

  private Versions() {}

  /** In upper case. */
  public static Set<String> missingFunctions(int version) {
    return FUNCTIONS_SINCE.entrySet().stream()
        .filter(since -> since.getKey() > version)
        .flatMap(since -> since.getValue().stream())
        .collect(Collectors.toSet());
  }

  static String product(Server server) {
    return switch (server.version()) {
      case 2016 -> "13.0.6300.2";
      case 2017 -> "14.0.3456.2";
      case 2019 -> "15.0.4385.2";
      default -> "16.0.4135.4";
    };
  }

  /** The value of {@code @@VERSION}. */
  public static String banner(Server server) {
    return "Microsoft SQL Server %d - %s (X64) \n\tDeveloper Edition (64-bit)"
        .formatted(server.version(), product(server));
  }
}
