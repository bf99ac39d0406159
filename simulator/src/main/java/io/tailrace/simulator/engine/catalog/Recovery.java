package io.tailrace.simulator.engine.catalog;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The identity of a database and of its history, as sys.database_recovery_status shows them. */
public record Recovery(UUID database, UUID family, UUID fork, UUID firstFork) {
  static Recovery fresh() {
    UUID family = UUID.randomUUID();
    return new Recovery(UUID.randomUUID(), family, family, family);
  }

  /** A restore starts a new fork. The database keeps its own GUID if it existed. */
  Recovery restoredOver(@Nullable Recovery replaced, boolean keepsFork) {
    UUID newFork = keepsFork ? fork : UUID.randomUUID();
    return new Recovery(
        replaced == null ? UUID.randomUUID() : replaced.database, family, newFork, newFork);
  }
}
