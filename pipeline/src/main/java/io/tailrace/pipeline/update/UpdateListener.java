package io.tailrace.pipeline.update;

import io.tailrace.core.closure.Lag;
import io.tailrace.core.event.Event;
import io.tailrace.engine.table.TableReport;
import java.util.List;

/** Watches an update. It is called on the update's own thread, so it must be quick. */
public interface UpdateListener {
  UpdateListener NONE = new UpdateListener() {};

  /** An event, before it is in the event log. */
  default void onEvent(Event event) {}

  /** Where every table stands; called after each step of work. */
  default void onProgress(List<TableReport> tables) {}

  /** Called before and after each batch, and after each poll that found nothing. */
  default void onLag(Lag lag) {}

  /** This listener, and then another. */
  default UpdateListener and(UpdateListener other) {
    UpdateListener first = this;
    return new UpdateListener() {
      @Override
      public void onEvent(Event event) {
        first.onEvent(event);
        other.onEvent(event);
      }

      @Override
      public void onProgress(List<TableReport> tables) {
        first.onProgress(tables);
        other.onProgress(tables);
      }

      @Override
      public void onLag(Lag lag) {
        first.onLag(lag);
        other.onLag(lag);
      }
    };
  }
}
