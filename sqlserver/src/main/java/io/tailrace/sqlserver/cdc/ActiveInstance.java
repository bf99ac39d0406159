package io.tailrace.sqlserver.cdc;

import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Origin;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.time.LocalDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The capture instance that a table reads.
 *
 * @param successor the other instance, which takes over at its start LSN
 */
record ActiveInstance(CaptureInstance instance, Optional<CaptureInstance> successor)
    implements Binding {
  static ActiveInstance of(CaptureInstance instance) {
    return new ActiveInstance(instance, Optional.empty());
  }

  /** Whether that is the instance which the origin names, and not a later one of its name. */
  static boolean is(CaptureInstance instance, Origin origin) {
    return instance
        .identity()
        .equals(
            new CaptureInstance.Identity(
                origin.feed(), origin.feedId(), origin.tableId(), origin.feedCreated()));
  }

  Origin origin(ServerInfo server, String place, @Nullable LocalDateTime tableModified) {
    return new Origin(
        ReplicationMethod.CDC,
        null,
        instance.name(),
        instance.objectId(),
        instance.created(),
        instance.sourceObjectId(),
        server.identity().orElse(null),
        place,
        tableModified);
  }

  /** What a poll must ask to count the changes after a bookmark. */
  Poll.Target after(Bookmark bookmark) {
    return new Poll.Target(instance.name(), bookmark.position());
  }

  boolean readsTheSameAs(Binding other) {
    return other instanceof ActiveInstance active
        && active.instance.identity().equals(instance.identity());
  }
}
