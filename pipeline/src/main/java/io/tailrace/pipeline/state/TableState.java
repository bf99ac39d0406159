package io.tailrace.pipeline.state;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.schema.TableLayout;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What each Delta commit records beside its rows. Because the two are one commit, no change is ever
 * lost or applied twice.
 *
 * @param loadId new with each snapshot
 * @param commitId new with each commit of ours, and untouched by another program's compaction
 * @param loadedAfter the captured head when its snapshot began
 * @param position the table holds every change up to here
 * @param overlap null once the table has settled after its snapshot
 * @param refreshedAt when its last full refresh started
 */
public record TableState(
    int formatVersion,
    String pipeline,
    String loadId,
    Lsn loadedAfter,
    String commitId,
    @Nullable DatabaseIdentity database,
    CaptureInstance.Identity instance,
    Position position,
    TableLayout layout,
    @Nullable Overlap overlap,
    @Nullable Instant refreshedAt,
    Instant writtenAt) {

  public static TableState parse(String json, Destination table) {
    return Json.read(
        json,
        TableState.class,
        "The position stored in " + table,
        "Restore the table, or remove its folder to load it anew.");
  }

  /** The state for a following commit, at the position that the table has by then. */
  public TableState next(
      CaptureInstance.Identity newInstance,
      TableLayout newLayout,
      Position from,
      @Nullable DatabaseIdentity newDatabase,
      Instant now) {
    return new TableState(
        Json.FORMAT_VERSION,
        pipeline,
        loadId,
        loadedAfter,
        UUID.randomUUID().toString(),
        newDatabase,
        newInstance,
        from,
        newLayout,
        isSettlingAt(from) ? overlap : null,
        refreshedAt,
        now);
  }

  public TableState at(Position newPosition, @Nullable Overlap newOverlap) {
    return new TableState(
        formatVersion,
        pipeline,
        loadId,
        loadedAfter,
        commitId,
        database,
        instance,
        newPosition,
        layout,
        newOverlap,
        refreshedAt,
        writtenAt);
  }

  public boolean isSettlingAt(Position somePosition) {
    return overlap != null && !overlap.endedBy(somePosition);
  }
}
