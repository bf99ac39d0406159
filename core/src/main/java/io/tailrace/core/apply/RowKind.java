package io.tailrace.core.apply;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.TableLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * The rows that apply merges, in the order in which it sees them for one key. All start with the
 * layout's columns and end with the key.
 */
public enum RowKind {
  /** From the Delta table, with the mode's own columns. */
  STORED,
  SNAPSHOT,
  /** With the columns of {@link Changes}. */
  CHANGE,
  /**
   * What a comparison found lacking, with a number of copies. For a key, 1 makes this its row and
   * -1 leaves it none. With no key, that many copies are added or removed.
   */
  REPAIR;

  public List<DataType> types(TableLayout layout) {
    List<DataType> types = new ArrayList<>();
    switch (this) {
      case STORED -> layout.fields().forEach(field -> types.add(field.type()));
      case SNAPSHOT -> types.addAll(layout.columnTypes());
      case CHANGE -> types.addAll(Changes.types(layout.columnTypes()));
      case REPAIR -> {
        types.addAll(layout.columnTypes());
        types.add(DataType.LONG);
      }
    }
    types.add(DataType.BINARY);
    return types;
  }
}
