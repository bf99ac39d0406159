package io.tailrace.simulator.storage;

import java.util.List;

/** A foreign key, kept by the table that refers. Both tables are in one database. */
public record ForeignKey(
    int objectId,
    String name,
    List<Integer> columnIds,
    int referencedObjectId,
    List<Integer> referencedColumnIds,
    Action onDelete,
    Action onUpdate) {

  /** What happens to referring rows when their key goes. */
  public enum Action {
    NO_ACTION,
    CASCADE,
    SET_NULL,
    SET_DEFAULT
  }
}
