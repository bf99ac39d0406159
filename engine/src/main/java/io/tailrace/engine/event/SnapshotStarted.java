package io.tailrace.engine.event;

import io.tailrace.core.event.Notice;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.Field;
import io.tailrace.core.schema.TableLayout;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot has started, at that LSN. */
public record SnapshotStarted(
    Destination table, TableName source, String feed, TableLayout layout, Lsn start, Cause cause)
    implements Notice {
  public enum Cause {
    FIRST_LOAD,
    NEW_COLUMNS,
    FULL_REFRESH,
    RELOAD,
    KEY_COMPARISON
  }

  @Override
  public String type() {
    return "flow_definition";
  }

  @Override
  public String message() {
    return "%s: snapshot of %s started at LSN %s.".formatted(table, source, start);
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members(
        "output_dataset", table.toString(),
        "input_datasets", List.of(source.toString()),
        "flow_type", layout.scdType(),
        "capture_instance", feed,
        "snapshot_lsn", start,
        "cause", cause,
        "key", layout.keyNames(),
        "schema", layout.fields().stream().map(SnapshotStarted::column).toList());
  }

  private static Map<String, @Nullable Object> column(Field field) {
    return Notice.members("name", field.name(), "type", field.type().toString());
  }
}
