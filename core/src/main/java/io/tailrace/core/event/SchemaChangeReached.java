package io.tailrace.core.event;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.Destination;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table has come to a schema change of its source. It ends the update, and another starts. */
public record SchemaChangeReached(Destination table, Lsn lsn, String change) implements Notice {
  @Override
  public String type() {
    return "schema_change";
  }

  @Override
  public String message() {
    return "%s reached a schema change at LSN %s: %s".formatted(table, lsn, change);
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members("lsn", lsn, "change", change);
  }
}
