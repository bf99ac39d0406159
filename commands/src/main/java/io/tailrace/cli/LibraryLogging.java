package io.tailrace.cli;

import java.util.logging.Level;
import java.util.logging.Logger;

/** Keeps the libraries quiet, since all that a user must know reaches them as an event or error. */
final class LibraryLogging {
  private LibraryLogging() {}

  /** Never finer than INFO, below which the JDBC driver logs connection properties and values. */
  static void configure(boolean verbose) {
    System.getProperties()
        .putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    Logger.getLogger("").setLevel(verbose ? Level.INFO : Level.OFF);
  }
}
