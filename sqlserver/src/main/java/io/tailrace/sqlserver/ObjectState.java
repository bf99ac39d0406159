package io.tailrace.sqlserver;

import io.tailrace.core.model.TableName;
import java.io.Serializable;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view, as the catalog shows it at one moment.
 *
 * @param modified when DDL last touched it. Like {@code created}, it is on the server's local clock
 * @param tracking null if it has no change tracking
 */
public record ObjectState(
    TableName name,
    int id,
    boolean view,
    LocalDateTime created,
    LocalDateTime modified,
    @Nullable Tracking tracking)
    implements Serializable {

  /**
   * The versions of a tracked table.
   *
   * @param begin the database's version when tracking began, or the table was last truncated
   * @param minValid the least from which its changes are complete; null if the login may not know
   */
  public record Tracking(long begin, @Nullable Long minValid) implements Serializable {}
}
