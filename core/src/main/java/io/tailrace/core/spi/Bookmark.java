package io.tailrace.core.spi;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RowCount;
import io.tailrace.core.schema.TableLayout;
import org.jspecify.annotations.Nullable;

/**
 * How far a table, or a job for it, has followed its source.
 *
 * @param position every change up to here is taken
 * @param loadedAfter the captured head when the table's snapshot began
 * @param overlap null once the table has settled after its snapshot, and during that snapshot
 * @param rows how many the source has at the position; null if that is not known
 */
public record Bookmark(
    Origin origin,
    Position position,
    TableLayout layout,
    Lsn loadedAfter,
    @Nullable Overlap overlap,
    @Nullable RowCount rows) {

  /** Whether its snapshot may still hold rows that are ahead of its position. */
  public boolean isSettling() {
    return overlap != null && !overlap.endedBy(position);
  }
}
