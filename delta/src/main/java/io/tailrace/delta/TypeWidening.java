package io.tailrace.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.rows.DataType;

/** The changes of a column's type that Delta makes with no new file. */
final class TypeWidening {
  private static final String HISTORY = "delta.typeChanges";

  private TypeWidening() {}

  static boolean allows(DataType from, DataType to) {
    if (to.kind() != DataType.Kind.DECIMAL || from.kind() == DataType.Kind.DECIMAL) {
      return to.holds(from);
    }
    // Delta asks for more digits than a short or a long needs.
    return to.holds(from) && to.precision() - to.scale() >= (from.equals(DataType.LONG) ? 20 : 10);
  }

  /**
   * Notes a change of type in a column's metadata. After any other, no file has an earlier type.
   */
  static void record(ObjectNode metadata, DataType from, DataType to, boolean enabled) {
    if (enabled && allows(from, to)) {
      metadata
          .withArrayProperty(HISTORY)
          .addObject()
          .put("fromType", from.toString())
          .put("toType", to.toString());
    } else {
      metadata.remove(HISTORY);
    }
  }
}
