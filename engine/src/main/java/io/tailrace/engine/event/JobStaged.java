package io.tailrace.engine.event;

import io.tailrace.core.event.Notice;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Words;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The update ends with a table's job unfinished. */
public record JobStaged(Destination table, boolean snapshot, long rows) implements Notice {
  @Override
  public String type() {
    return "operation_progress";
  }

  @Override
  public String message() {
    return "%s: %s staged. The next update goes on from there."
        .formatted(table, Words.count(rows, snapshot ? "snapshot row" : "change row"));
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members(
        "type", snapshot ? "SNAPSHOT" : "CHANGES", "status", "IN_PROGRESS", "rows", rows);
  }
}
