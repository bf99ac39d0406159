package io.tailrace.engine.event;

import io.tailrace.core.closure.Lag;
import io.tailrace.core.event.Notice;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.model.Words;
import io.tailrace.engine.state.PipelineState;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cut is published.
 *
 * @param tables how many its source has
 * @param lag as the poll found it that planned the cut's batch
 */
public record CutCompleted(
    SourceId source, PipelineState.Cut cut, int tables, Optional<Instant> finalizedUntil, Lag lag)
    implements Notice {
  @Override
  public String type() {
    return "cut_completed";
  }

  @Override
  public String message() {
    return "Cut completed%s %s, with %s of %s."
        .formatted(
            source.database().isEmpty() ? "" : " in " + source.database(),
            // Only CDC has positions that a person can look up.
            source.method() == ReplicationMethod.CDC
                ? "at LSN " + cut.position().lsn()
                : "for " + source.method(),
            cut.versions().size(),
            Words.count(tables, "table"));
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members(
        "lsn",
        cut.position().lsn(),
        "commit_time",
        cut.position().time(),
        "finalized_until",
        finalizedUntil.orElse(null),
        "apply_lag_ms",
        lag.apply().toMillis(),
        "capture_lag_ms",
        lag.capture().toMillis(),
        "versions",
        cut.versions(),
        "database",
        source.database().isEmpty() ? null : source.database(),
        "method",
        source.method());
  }
}
