package io.tailrace.simulator.engine;

import io.tailrace.simulator.endpoint.Engine;
import io.tailrace.simulator.endpoint.EngineOptions;

/** Starts an engine. */
public final class Engines {
  private Engines() {}

  public static Engine start(EngineOptions options) {
    return new MemoryEngine(options);
  }
}
