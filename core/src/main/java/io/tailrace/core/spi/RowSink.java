package io.tailrace.core.spi;

import io.tailrace.core.rows.ColumnBatch;

/** Takes the rows of one read. */
public interface RowSink {
  RowSink NONE =
      new RowSink() {
        @Override
        public void restart() {}

        @Override
        public void accept(ColumnBatch rows) {}
      };

  /** The read starts, or starts over after a fault: all rows given so far are void. */
  void restart();

  void accept(ColumnBatch rows);

  /** No more rows follow, unless it starts over. Other reads of the round trip need the memory. */
  default void end() {}
}
