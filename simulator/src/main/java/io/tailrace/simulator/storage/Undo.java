package io.tailrace.simulator.storage;

import java.time.Instant;

/** One step of a transaction. */
interface Undo {
  void rollBack();

  /** Called while the commit with this number is made, before any reader can see it. */
  default void commit(long number, Instant time) {}

  /** Called when the step is committed and no snapshot is older. */
  default void forget() {}

  record Inserted(Contents contents, Row row) implements Undo {
    @Override
    public void rollBack() {
      contents.remove(row);
      contents.countRows(-1);
      row.creator = null;
    }

    @Override
    public void forget() {
      row.creator = null;
    }
  }

  /** An update of a version that the same transaction made. */
  record Replaced(Contents contents, Row old, Row row) implements Undo {
    @Override
    public void rollBack() {
      contents.replace(row, old);
      row.creator = null;
    }

    @Override
    public void forget() {
      row.creator = null;
    }
  }

  record Deleted(Contents contents, Row row) implements Undo {
    @Override
    public void rollBack() {
      synchronized (contents) {
        row.deleter = null;
        contents.countRows(1);
      }
    }

    @Override
    public void forget() {
      contents.remove(row);
    }
  }
}
