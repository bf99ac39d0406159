package io.tailrace.engine.event;

import io.tailrace.core.event.Notice;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Words;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot is in its table. */
public record SnapshotCommitted(Destination table, long rows, long version) implements Notice {
  @Override
  public String type() {
    return "operation_progress";
  }

  @Override
  public String message() {
    return "%s: snapshot of %s committed as version %s."
        .formatted(table, Words.count(rows, "row"), version);
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members(
        "type",
        "SNAPSHOT",
        "status",
        "COMPLETED",
        "progress_percent",
        100,
        "rows",
        rows,
        "version",
        version);
  }
}
