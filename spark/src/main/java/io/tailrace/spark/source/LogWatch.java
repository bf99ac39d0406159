package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.cdc.TableInstances;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Polls for one stream, and follows its table from instance to instance. */
final class LogWatch {
  /** A table whose instances change this often within one poll will not settle by asking again. */
  private static final int MOST_LOOKS = 5;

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
        .ask((source, cancellation) -> source.catalog(cancellation).commitAt(lsn))
        .map(LsnOffset::of)
        .orElseGet(() -> LsnOffset.of(lsn, Optional.empty()));
  }

  private Optional<LogView> look(Lsn position, long maxRows, Optional<Position> quietAt) {
    for (int looks = 0; looks < MOST_LOOKS; looks++) {
      Map<CaptureInstance, Poll.Target> targets = targets(position);
      Poll poll = poll(List.copyOf(targets.values()), maxRows, quietAt);
      boolean asExpected = take(poll);
      if (poll.details().isEmpty()) {
        return Optional.empty();
      }
      Map<CaptureInstance, Poll.Target> due = targets(position);
      if (asExpected && List.copyOf(due.values()).equals(List.copyOf(targets.values()))) {
        Map<CaptureInstance, Poll.Table> tables = new LinkedHashMap<>();
        try {
          due.forEach(
              (instance, target) ->
                  tables.put(instance, poll.details().get().tables().get(target)));
        } catch (TailraceException | SchemaDrift failure) {
          throw Failures.reworded(failure);
        }
        return Optional.of(new LogView(position, head, instances, tables));
      }
    }
    throw new TailraceException(
        ErrorCode.SOURCE_FAILED,
        "The capture instances of %s keep changing.".formatted(table.name()),
        "Restart the query once they rest; nothing was lost.");
  }

  private Map<CaptureInstance, Poll.Target> targets(Lsn position) {
    Map<CaptureInstance, Poll.Target> targets = new LinkedHashMap<>();
    for (TableInstances.Piece piece :
        instances.pieces(new LsnRange(position, Lsn.ZERO.previous()))) {
      targets.put(
          piece.instance(),
          new Poll.Target(
              piece.instance().name(), new Position(piece.range().after(), Instant.EPOCH, null)));
    }
    return targets;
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
