package io.tailrace.sqlserver.schema;

import io.tailrace.core.schema.TableLayout;
import java.util.List;

/** Spells the columns of a Delta table as "name type". */
final class Fields {
  private Fields() {}

  static List<String> of(TableLayout layout) {
    return layout.fields().stream().map(field -> field.name() + " " + field.type()).toList();
  }

  /** Without the mode's own columns, and with the status of those that are not live. */
  static List<String> fromSource(TableLayout layout) {
    return layout.columns().stream()
        .map(c -> c.name() + " " + c.type() + (c.isLive() ? "" : " " + c.status()))
        .toList();
  }
}
