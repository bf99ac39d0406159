package io.tailrace.pipeline.update;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.event.Notice;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Words;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is said of an update as a whole, and of a repair. */
final class Notices {
  private Notices() {}

  record Started(String id, UpdateRequest.Cause cause) implements Notice {
    @Override
    public String type() {
      return "create_update";
    }

    @Override
    public String message() {
      return "Update %s started by %s.".formatted(id, cause);
    }

    @Override
    public Map<String, @Nullable Object> details() {
      return Notice.members("cause", cause);
    }
  }

  record Ended(
      UpdateReport.State state, StopReason reason, Optional<TailraceException> error, long rows)
      implements Notice {
    @Override
    public String type() {
      return "update_progress";
    }

    @Override
    public Event.Level level() {
      return state == UpdateReport.State.FAILED
          ? Event.Level.ERROR
          : reason == StopReason.CAPTURE_STALLED ? Event.Level.WARN : Event.Level.INFO;
    }

    @Override
    public String message() {
      return "Direct Cdc Extraction has %s (reason=%s)".formatted(state, reason);
    }

    @Override
    public Map<String, @Nullable Object> details() {
      return Notice.members("state", state, "reason", reason.toString(), "rows", rows);
    }
  }

  record Skipped(UpdateRequest.Cause cause) implements Notice {
    @Override
    public String type() {
      return "update_progress";
    }

    @Override
    public String message() {
      return "A trigger (%s) was skipped, because an update is running.".formatted(cause);
    }

    @Override
    public Map<String, @Nullable Object> details() {
      return Notice.members("state", "SKIPPED", "cause", cause);
    }
  }

  record Repaired(Destination repaired, long keys, long version) implements Notice {
    @Override
    public String type() {
      return "repair";
    }

    @Override
    public String message() {
      return "%s: %s repaired as version %d."
          .formatted(repaired, Words.count(keys, "key"), version);
    }

    @Override
    public Map<String, @Nullable Object> details() {
      return Notice.members("table", repaired.toString(), "keys", keys, "version", version);
    }
  }
}
