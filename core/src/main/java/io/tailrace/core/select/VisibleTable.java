package io.tailrace.core.select;

import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.TableName;

/**
 * A table or a view that the login can see.
 *
 * @param tracked whether it has CDC
 */
public record VisibleTable(
    TableName name, int objectId, boolean tracked, boolean changeTracking, boolean view) {
  public VisibleTable(TableName name, int objectId, boolean tracked) {
    this(name, objectId, tracked, false, false);
  }

  public boolean offers(ReplicationMethod method) {
    return switch (method) {
      case CDC -> tracked;
      case CHANGE_TRACKING -> changeTracking;
      case CURSOR, FULL_TABLE -> true;
    };
  }
}
