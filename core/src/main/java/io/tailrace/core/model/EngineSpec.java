package io.tailrace.core.model;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The settings under {@code engine}.
 *
 * @param parallelism empty for {@code auto}
 */
public record EngineSpec(
    Type type,
    OptionalInt parallelism,
    long maxRowsPerBatch,
    Duration pollInterval,
    Optional<String> master,
    Map<String, String> conf) {
  public enum Type {
    EMBEDDED,
    SPARK
  }

  public static final EngineSpec DEFAULTS =
      new EngineSpec(
          Type.EMBEDDED,
          OptionalInt.empty(),
          1_000_000,
          Duration.ofSeconds(1),
          Optional.empty(),
          Map.of());
}
