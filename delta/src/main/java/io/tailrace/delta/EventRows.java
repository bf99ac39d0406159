package io.tailrace.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.event.Event;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Events as rows. Columns are matched by name, since the table's owner may add some. */
final class EventRows {
  private EventRows() {}

  static DeltaSchema format() {
    ObjectNode origin = text("origin");
    origin.set(
        "type",
        DeltaSchema.struct(List.of(text("pipeline_id"), text("update_id"), text("flow_name"))));
    return new DeltaSchema(
        DeltaSchema.struct(
            List.of(
                text("id"),
                DeltaSchema.column(new Field("sequence", DataType.LONG)),
                DeltaSchema.column(new Field("timestamp", DataType.TIMESTAMP)),
                text("level"),
                text("event_type"),
                text("message"),
                origin,
                text("error"),
                text("details"))),
        Map.of(
            TableProperties.CHECKPOINT_INTERVAL, Integer.toString(EventTable.FOLD_EVERY_VERSIONS)));
  }

  static ColumnBatch toBatch(List<Event> events, List<Field> fields) {
    ColumnBatch batch = ColumnBatch.empty(fields.stream().map(Field::type).toList());
    for (Event event : events) {
      for (int i = 0; i < fields.size(); i++) {
        Values.add(batch.column(i), valueOf(event, fields.get(i).name()));
      }
    }
    return batch;
  }

  static void read(ColumnBatch batch, List<Field> fields, Consumer<Event> each) {
    for (int row = 0; row < batch.rowCount(); row++) {
      Map<String, @Nullable Object> values = new HashMap<>();
      for (int i = 0; i < fields.size(); i++) {
        values.put(fields.get(i).name(), Values.get(batch.column(i), row));
      }
      Function<String, Object> required = name -> Objects.requireNonNull(values.get(name), name);
      each.accept(
          new Event(
              (String) required.apply("id"),
              (Long) required.apply("sequence"),
              (Instant) required.apply("timestamp"),
              Event.Level.valueOf((String) required.apply("level")),
              (String) required.apply("event_type"),
              (String) required.apply("message"),
              (String) required.apply("origin.pipeline_id"),
              (String) values.get("origin.update_id"),
              (String) values.get("origin.flow_name"),
              (String) values.get("error"),
              (String) required.apply("details")));
    }
  }

  private static @Nullable Object valueOf(Event event, String column) {
    return switch (column) {
      case "id" -> event.id();
      case "sequence" -> event.sequence();
      case "timestamp" -> event.timestamp();
      case "level" -> event.level().name();
      case "event_type" -> event.eventType();
      case "message" -> event.message();
      case "origin.pipeline_id" -> event.pipelineId();
      case "origin.update_id" -> event.updateId();
      case "origin.flow_name" -> event.flowName();
      case "error" -> event.error();
      case "details" -> event.details();
      default -> null;
    };
  }

  private static ObjectNode text(String name) {
    return DeltaSchema.column(new Field(name, DataType.STRING));
  }
}
