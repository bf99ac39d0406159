package io.tailrace.simulator.engine.catalog;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The identity of a database and of its history, as sys.database_recovery_status shows them. */
public record Recovery(
    UUID database, UUID family, UUID fork, UUID firstFork, @Nullable String group) {
  /** It follows from when it was made, so that a script on a virtual clock repeats exactly. */
  static Recovery fresh(Instant created, int serial) {
    UUID family = guid("family", created, serial);
    return new Recovery(guid("database", created, serial), family, family, family, null);
  }

  /** A restore starts a new fork. The database keeps its own GUID if it existed. */
  Recovery restoredOver(@Nullable Recovery replaced, boolean keepsFork) {
    UUID newFork = keepsFork ? fork : UUID.randomUUID();
    return new Recovery(
        replaced == null ? UUID.randomUUID() : replaced.database, family, newFork, newFork, null);
  }

  /** As a member of an availability group. */
  public Recovery joining(String name) {
    return new Recovery(database, family, fork, firstFork, name);
  }

  /** As another replica has it, which a restore created. */
  public Recovery onNextReplica() {
    return new Recovery(guid("next " + database), family, fork, firstFork, group);
  }

  public @Nullable UUID groupDatabaseId() {
    return group == null ? null : guid(group + " " + family);
  }

  public @Nullable UUID replicaId() {
    return group == null ? null : guid("replica " + database);
  }

  private static UUID guid(String kind, Instant created, int serial) {
    return guid(kind + " " + created + " " + serial);
  }

  private static UUID guid(String seed) {
    return UUID.nameUUIDFromBytes(seed.getBytes(StandardCharsets.UTF_8));
  }
}
