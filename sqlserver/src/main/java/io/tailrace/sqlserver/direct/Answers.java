package io.tailrace.sqlserver.direct;

import io.tailrace.core.closure.CaptureJob;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.SchemaChangeReached;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.TableFaults;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gathers the answers of one poll. What goes wrong in one table's part touches no other table. */
final class Answers {
  private final Map<Destination, TableSignal> signals = new HashMap<>();
  private final List<Notice> notices = new ArrayList<>();

  void put(PollTarget target, TableSignal signal) {
    signals.put(target.table().destination(), signal);
    if (signal instanceof TableSignal.SchemaChange change) {
      notices.add(
          new SchemaChangeReached(
              target.table().destination(),
              change.backlog().position().lsn(),
              "the columns of %s have changed".formatted(target.table().source())));
    }
  }

  void notice(Notice notice) {
    notices.add(notice);
  }

  void guard(PollTarget target, Runnable part) {
    try {
      part.run();
    } catch (RuntimeException failure) {
      put(target, TableFaults.signal(target, failure));
    }
  }

  /** With no capture job to lag or stall, the head is as of the source's now. */
  PollResult result(Position head) {
    return new PollResult(
        head.time(),
        Optional.of(head),
        CaptureJob.UNKNOWN,
        Optional.of(signals),
        Optional.empty(),
        false,
        notices);
  }
}
