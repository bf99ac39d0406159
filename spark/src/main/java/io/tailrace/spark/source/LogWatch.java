package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.cdc.LogView;
import io.tailrace.sqlserver.cdc.TableInstances;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Polls for one stream, and follows its table from instance to instance. */
final class LogWatch {
  private final LoadedTable table;
  private Endpoint endpoint;
  private TableInstances instances;
  private Optional<Position> head = Optional.empty();
  private Instant serverNow;

  LogWatch(LoadedTable table) {
    this.table = table;
    this.endpoint = table.endpoint();
    this.instances = table.instances();
    this.serverNow = table.server().now().toInstant();
  }

  Endpoint endpoint() {
    return endpoint;
  }

  TableInstances instances() {
    return instances;
  }

  /** As of the last poll. */
  Optional<Position> head() {
    return head;
  }

  Optional<Duration> captureLag() {
    return head.map(last -> Duration.between(last.time(), serverNow));
  }

  /** Finds the head and the instances. */
  void refresh() {
    if (!take(poll(List.of(), 1, Optional.empty()))) {
      take(poll(List.of(), 1, Optional.empty()));
    }
  }

  /**
   * As {@link #look}, but empty while nothing is captured after the position. That costs the server
   * less.
   */
  Optional<LogView> lookIfMoved(Lsn position, long maxRows) {
    return look(position, maxRows, head.filter(last -> !last.lsn().isAfter(position)))
        .filter(view -> view.head().filter(last -> last.lsn().isAfter(position)).isPresent());
  }

  LogView look(Lsn position, long maxRows) {
    return look(position, maxRows, Optional.empty()).orElseThrow();
  }

  /** Any LSN as an offset, with its commit time if it has one. */
  LsnOffset offsetAt(Lsn lsn) {
    return endpoint
        .ask((source, cancellation) -> source.log(cancellation).commitAt(lsn))
        .map(LsnOffset::of)
        .orElseGet(() -> LsnOffset.of(lsn, Optional.empty()));
  }

  private Optional<LogView> look(Lsn position, long maxRows, Optional<Position> quietAt) {
    for (int looks = 0; looks < TableInstances.MOST_LOOKS; looks++) {
      TableInstances asked = instances;
      Poll poll = poll(LogView.targets(position, asked), maxRows, quietAt);
      boolean asExpected = take(poll);
      if (poll.details().isEmpty()) {
        return Optional.empty();
      }
      Optional<LogView> view = asExpected ? view(position, asked, poll) : Optional.empty();
      if (view.isPresent()) {
        return view;
      }
    }
    throw new TailraceException(
        ErrorCode.SOURCE_FAILED,
        "The capture instances of %s keep changing.".formatted(table.name()),
        "Restart the query once they rest; nothing was lost.");
  }

  private Optional<LogView> view(Lsn position, TableInstances asked, Poll poll) {
    try {
      return LogView.from(position, asked, instances, poll);
    } catch (TailraceException | SchemaDrift failure) {
      throw Failures.reworded(failure);
    }
  }

  private Poll poll(List<Poll.Target> targets, long maxRows, Optional<Position> quietAt) {
    return endpoint.ask(
        (source, cancellation) -> source.poller(cancellation).poll(targets, maxRows, quietAt));
  }

  /**
   * Notes what a poll saw. False if its times were read with an offset that the server has left.
   */
  private boolean take(Poll poll) {
    head = poll.head();
    serverNow = poll.now().toInstant();
    poll.details().ifPresent(details -> instances = table.among(details.instances()));
    if (table.zoneKnown() || endpoint.zone().equals(poll.now().getOffset())) {
      return true;
    }
    endpoint = new Endpoint(endpoint.connection(), poll.now().getOffset());
    return false;
  }
}
