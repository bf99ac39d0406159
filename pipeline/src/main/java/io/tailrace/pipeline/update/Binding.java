package io.tailrace.pipeline.update;

import io.tailrace.core.schema.CaptureInstance;
import java.util.Optional;

/**
 * The capture instance that a flow reads.
 *
 * @param successor a newer instance, which takes over at its start LSN
 */
record Binding(CaptureInstance instance, Optional<CaptureInstance> successor) {
  static Binding to(CaptureInstance instance) {
    return new Binding(instance, Optional.empty());
  }
}
