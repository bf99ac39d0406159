package io.tailrace.engine.coordinator;

import io.tailrace.core.closure.Lag;
import io.tailrace.core.event.Notice;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.table.TableReport;
import java.util.List;
import java.util.Optional;

/** Is told what an update does, on the coordinator's thread. */
public interface Observer {
  void onNotice(Notice notice);

  default void onProgress(List<TableReport> tables) {}

  default void onLag(Lag lag) {}

  /** A task that writes out the notices so far; empty if all are written. */
  default Optional<Task<Boolean>> flush() {
    return Optional.empty();
  }
}
