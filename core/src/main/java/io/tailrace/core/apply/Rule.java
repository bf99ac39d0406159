package io.tailrace.core.apply;

/** Sees one key's stored rows, its snapshot rows, its changes in log order, and then its end. */
interface Rule {
  void stored(Row row);

  void snapshot(Row row);

  void change(Row row);

  void endKey();
}
