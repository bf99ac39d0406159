package io.tailrace.pipeline.update;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.event.Event;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.task.ThreadRunner;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SqlServer;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an update would find now. It comes from the update's own opening, poll and review, but takes
 * no lock, reads no row and writes nothing, so it may run beside an update.
 *
 * @param zone of the server's clock; empty if only its present offset is known
 * @param warnings those that the update would give
 */
public record Rehearsal(
    ServerInfo server,
    Optional<ZoneId> zone,
    CaptureWatch capture,
    List<Table> tables,
    List<Event> warnings) {

  /**
   * One flow.
   *
   * @param followed the state from whose position the source must still hold every change
   * @param planned the layout that the next commit will have
   * @param oldestPending the commit time of the oldest captured change that it lacks
   * @param pendingRows counted no further than one past the batch limit
   */
  public record Table(
      Selected selected,
      TableReport report,
      Optional<DeltaSnapshot> delta,
      Optional<TableState> stored,
      Optional<TableState> followed,
      Optional<TableDescription> description,
      Optional<TableLayout> planned,
      Optional<Instant> oldestPending,
      Optional<Long> pendingRows,
      Optional<String> waitingFor) {}

  /**
   * Rehearses an update, and sets the source's zone.
   *
   * @param tables source tables as {@code SCHEMA.TABLE}; empty for all
   * @throws TailraceException for what would fail the update as a whole
   */
  public static Rehearsal of(
      PipelineSpec pipeline,
      Environment seams,
      SqlServer source,
      List<String> tables,
      Cancellation cancellation) {
    List<Event> warnings = new ArrayList<>();
    EventLog events =
        new EventLog(
            pipeline,
            seams,
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                if (event.level() == Event.Level.WARN) {
                  warnings.add(event);
                }
              }
            });
    ServerInfo server = Background.call(cancellation, source.catalog(cancellation)::serverInfo);
    if (!server.cdcEnabled()) {
      throw FlowErrors.databaseNotTracked(server);
    }
    Optional<ZoneId> zone = UpdateRun.zone(pipeline, server, events);
    source.useZone(zone.orElse(server.now().getOffset()));
    Clock clock = seams.clock();
    try (Budget budget = new Budget(pipeline.smartClosure(), true, clock, cancellation);
        TaskRunner runner = new ThreadRunner(1, clock)) {
      Context context =
          new Context(
              pipeline,
              clock,
              new ReadOnlyStorage(seams.storage()),
              runner,
              seams.tuning().apply(1),
              source,
              server,
              zone.isPresent(),
              budget,
              events,
              true);
      UpdateRequest request =
          new UpdateRequest(
              UpdateRequest.Cause.USER_ACTION, tables, false, List.of(), Optional.empty(), false);
      Flows flows = new Flows(context, request, PipelineState.read(pipeline, context.storage()));
      Review review = new Review(context, flows);
      review.bind();
      Poll poll = poll(context, flows, review);
      review.prepare(poll.head());
      if (!flows.working().isEmpty()) {
        // Only now does a new table have a position from which its change table can be tried.
        poll = poll(context, flows, review);
        review.prepare(poll.head());
      }
      // An update tells of uncaptured columns only once the table is loaded.
      SecondInstances instances = new SecondInstances(context, flows);
      flows
          .active()
          .forEach(flow -> flow.description.ifPresent(table -> instances.tend(flow, table)));
      Optional<Position> head = poll.head();
      return new Rehearsal(
          server,
          zone,
          CaptureWatch.first(head, poll.now().toInstant()),
          flows.all().stream()
              .filter(flow -> !flow.skipped)
              .map(flow -> table(flow, head))
              .toList(),
          warnings);
    }
  }

  private static Poll poll(Context context, Flows flows, Review review) {
    Map<Flow, Poll.Target> asked = flows.pollTargets();
    List<Poll.Target> targets = asked.values().stream().distinct().toList();
    long rowLimit = context.pipeline().engine().maxRowsPerBatch();
    Poll poll =
        context.ask(
            (source, cancellation) ->
                source.poller(cancellation).poll(targets, rowLimit, Optional.empty()));
    review.verify(asked, poll, poll.details().orElseThrow());
    return poll;
  }

  private static Table table(Flow flow, Optional<Position> head) {
    Optional<TableState> followed = flow.followed();
    return new Table(
        flow.selected,
        flow.report(head),
        flow.delta,
        flow.stored,
        followed,
        flow.description,
        followed.map(TableState::layout),
        flow.oldestPending(head),
        flow.polled
            .map(Poll.Table::backlog)
            .filter(
                backlog ->
                    !flow.needsSnapshot() && flow.position.equals(Optional.of(backlog.position())))
            .map(Backlog::rowCount),
        flow.waitingFor);
  }
}
