package io.tailrace.spark;

import io.tailrace.cli.Main;
import java.util.Set;

/** The program in tailrace-spark.jar: the command line, with the Spark engine at hand. */
public final class SparkMain {
  /** They need the simulator or DuckDB, which would only make every executor fetch more. */
  private static final Set<String> LEFT_OUT = Set.of("demo", "sim", "sql");

  private static final int WRONG_USAGE = 2;

  private SparkMain() {}

  public static void main(String[] arguments) {

    if (arguments.length > 0 && LEFT_OUT.contains(arguments[0])) {
      System.err.printf(
          "error: tailrace-spark.jar does not have the command %s.%nRun it with the tailrace program.%n",
          arguments[0]);
      System.exit(WRONG_USAGE);
    }
    Main.main(arguments);
  }
}
