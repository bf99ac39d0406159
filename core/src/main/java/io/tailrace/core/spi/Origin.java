package io.tailrace.core.spi;

import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.schema.DatabaseIdentity;
import java.io.Serializable;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's changes come from. The engine stores it and hands it back; only the source judges
 * it.
 *
 * @param state what else the source must remember, such as a cursor's last value
 * @param feed the name of the stream of changes: for CDC, the capture instance
 * @param feedId with {@code feedCreated}, what tells the feed from a later one of the same name
 * @param tableId the source table's, which a rename does not change
 * @param database null if the login may not see it
 * @param place the database and its server, in words; null if that was not recorded
 * @param tableModified when DDL had last touched the table as its rows were last counted
 */
public record Origin(
    ReplicationMethod method,
    @Nullable String state,
    String feed,
    int feedId,
    LocalDateTime feedCreated,
    int tableId,
    @Nullable DatabaseIdentity database,
    @Nullable String place,
    @Nullable LocalDateTime tableModified)
    implements Serializable {

  public boolean hasSameFeed(Origin other) {
    return feed.equals(other.feed)
        && feedId == other.feedId
        && feedCreated.equals(other.feedCreated)
        && tableId == other.tableId;
  }

  public Origin with(@Nullable String newState, @Nullable DatabaseIdentity newDatabase) {
    return new Origin(
        method, newState, feed, feedId, feedCreated, tableId, newDatabase, place, tableModified);
  }
}
