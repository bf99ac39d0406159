package io.tailrace.core.apply;

import io.tailrace.core.log.Position;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.TableLayout;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the rules need to know besides the rows.
 *
 * @param overlap null once the table has settled
 * @param withSnapshot whether these rows include the whole of the overlap's snapshot
 * @param onlyKeys whether that snapshot has nothing but keys
 * @param presentRows whether a change shows a row as its read found it, and not as a commit left it
 */
public record ApplyPlan(
    TableName table,
    String captureInstance,
    TableLayout layout,
    @Nullable Overlap overlap,
    boolean withSnapshot,
    boolean onlyKeys,
    boolean presentRows)
    implements Serializable {

  public ApplyPlan(
      TableName table,
      String captureInstance,
      TableLayout layout,
      @Nullable Overlap overlap,
      boolean withSnapshot) {
    this(table, captureInstance, layout, overlap, withSnapshot, false, false);
  }

  boolean inOverlap(long commitMicros) {
    return overlap != null && overlap.covers(commitMicros);
  }

  boolean snapshotHolds(Row change) {
    return overlap != null && overlap.holds(change, table);
  }

  Position snapshotStart() {
    return Objects.requireNonNull(overlap, "snapshot rows come with an overlap").start();
  }

  /**
   * Whether a stored version that ended then can matter to changes from that time on: its end is
   * the least start of the next version, and a rewind may open it again.
   */
  public boolean needsVersionEndedAt(long endMicros, long earliestChangeMicros) {
    return endMicros > earliestChangeMicros
        || (overlap != null && endMicros >= Values.micros(overlap.start().time()));
  }
}
