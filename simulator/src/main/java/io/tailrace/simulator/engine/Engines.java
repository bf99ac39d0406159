package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.EngineOptions;
import io.tailrace.simulator.endpoint.SteerableEngine;

/** Starts an engine. */
public final class Engines {
  private Engines() {}

  public static SteerableEngine start(EngineOptions options) {
    return new MemoryEngine(options);
  }
}
