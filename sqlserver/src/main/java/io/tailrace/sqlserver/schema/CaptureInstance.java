package io.tailrace.sqlserver.schema;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.model.TableName;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One change table and its source.
 *
 * @param startLsn its low watermark, which cleanup raises; null until the server has set it
 * @param created on the server's local clock
 */
public record CaptureInstance(
    String name,
    TableName source,
    int objectId,
    int sourceObjectId,
    @Nullable Lsn startLsn,
    LocalDateTime created,
    @Nullable String indexName,
    @Nullable String roleName,
    @Nullable String filegroup)
    implements Serializable {

  /** By creation, since cleanup raises the start LSNs of both instances until they are equal. */
  public static final Comparator<CaptureInstance> BY_AGE =
      Comparator.comparing(CaptureInstance::created)
          .thenComparing(
              CaptureInstance::startLsn, Comparator.nullsLast(Comparator.naturalOrder()));

  /** What tells an instance from a later one of the same name. */
  public record Identity(String name, int objectId, int sourceObjectId, LocalDateTime created)
      implements Serializable {}

  public Identity identity() {
    return new Identity(name, objectId, sourceObjectId, created);
  }

  /** Whether it holds every change after the position. */
  public boolean continues(Lsn position) {
    return startLsn != null && LsnRange.retained(position, startLsn);
  }
}
