package io.tailrace.delta.log;

import io.delta.kernel.Snapshot;
import java.util.Optional;

/**
 * What the log says at one version, but for its files.
 *
 * @param stamp the start of its commit, which tells it from the same number of a table made anew
 * @param snapshot Kernel's view, if this was read from the log
 */
public record LogVersion(
    long number,
    String stamp,
    ProtocolAndMetadata definition,
    Optional<String> state,
    Optional<Seal> seal,
    Optional<Snapshot> snapshot) {
  /** Whether its commit is known to be Tailrace's, and whole. Only then is Kernel not asked. */
  public boolean isOwn() {
    return snapshot.isEmpty();
  }
}
