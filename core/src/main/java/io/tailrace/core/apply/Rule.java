package io.tailrace.core.apply;

/** Sees one key's stored rows, its snapshot rows, its changes in log order, and then its end. */
interface Rule {
  void stored(Row row);

  void snapshot(Row row);

  void change(Row row);

  /** Comes in place of snapshot rows and changes. */
  default void repair(Row row) {
    throw new IllegalStateException("these rows are never repaired");
  }

  void endKey();

  default void take(RowKind kind, Row row) {
    switch (kind) {
      case STORED -> stored(row);
      case SNAPSHOT -> snapshot(row);
      case CHANGE -> change(row);
      case REPAIR -> repair(row);
    }
  }
}
