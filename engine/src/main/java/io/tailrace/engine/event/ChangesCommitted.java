package io.tailrace.engine.event;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.event.Notice;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes after one LSN, up to a position, are in their table. */
public record ChangesCommitted(
    Destination table,
    Lsn from,
    Position to,
    long rows,
    List<Range> ranges,
    Merge.Counts counts,
    long version,
    Times times)
    implements Notice {
  /** One of the ranges in which they were read. */
  public record Range(Lsn toLsn, long rows) {}

  /**
   * What its tasks took, summed by stage, and how long the job took from its start to its commit.
   */
  public record Times(Duration read, Duration merge, Duration commit, Duration elapsed) {}

  @Override
  public String type() {
    return "flow_progress";
  }

  @Override
  public String message() {
    return "%s: %s committed as version %s."
        .formatted(table, Words.count(rows, "change row"), version);
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members(
        "status", "RUNNING",
        "from_lsn", from,
        "to_lsn", to.lsn(),
        "commit_time", to.time(),
        "rows", rows,
        "ranges", ranges,
        "version", version,
        "metrics",
            Notice.members(
                "num_upserted_rows", counts.upserted(), "num_deleted_rows", counts.deleted()),
        "extract_ms", times.read().toMillis(),
        "apply_ms", times.merge().toMillis(),
        "commit_ms", times.commit().toMillis());
  }
}
