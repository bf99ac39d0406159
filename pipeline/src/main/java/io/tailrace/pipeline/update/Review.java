package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.schema.Ddl;
import io.tailrace.core.schema.Layouts;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.PerKey;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.work.Work;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.SourceMetadata;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Compares each flow with its source, and starts the snapshots and schema changes that it needs.
 */
final class Review {
  /**
   * An idle table's position is committed this often, so that it does not rest on the state file.
   */
  private static final Duration IDLE_COMMIT_INTERVAL = Duration.ofDays(1);

  private final Context context;
  private final Flows flows;
  private final Advice advice;
  private final Snapshots snapshots;
  private boolean schemaChanged;

  Review(Context context, Flows flows) {
    this.context = context;
    this.flows = flows;
    this.advice = new Advice(context, flows);
    this.snapshots = new Snapshots(context);
  }

  /** Whether a flow has reached a schema change since the last call. */
  boolean takeSchemaChanged() {
    boolean changed = schemaChanged;
    schemaChanged = false;
    return changed;
  }

  /** Finds each flow's capture instance in the latest list. */
  void bind() {

    for (Flow flow : flows.active()) {
      context.faults().guard(flow, () -> bind(flow));
      if (flow.binding.isEmpty()) {
        // It has just turned out to need a full refresh, which binds anew.
        context.faults().guard(flow, () -> bind(flow));
      }
    }
  }

  /** Checks what a poll found for each flow that it asked about. */
  void verify(Map<Flow, Poll.Target> asked, Poll poll, Poll.Details details) {
    Map<Flow, Optional<CaptureInstance.Identity>> before = new HashMap<>();
    asked.keySet().forEach(flow -> before.put(flow, identity(flow)));
    requireSameDatabase(asked.keySet());
    flows.see(details.instances());
    // First, because a replaced instance explains a failed poll better than the error does.
    bind();
    for (Flow flow : flows.active()) {
      flow.polled = Optional.empty();
      flow.waitingFor = Optional.empty();
      Poll.Target target = asked.get(flow);
      if (target != null
          && flow.pollTarget().equals(Optional.of(target))
          && identity(flow).equals(before.get(flow))) {
        context.faults().guard(flow, () -> verify(flow, poll, details.tables().get(target)));
      }
    }
  }

  /** Gives work to the flows that need more than their changes. It may be called at any time. */
  void prepare(Optional<Position> head) {
    bind();
    describe();
    for (Flow flow : flows.active()) {
      context
          .faults()
          .guard(flow, () -> flow.description.ifPresent(table -> prepare(flow, table, head)));
    }
  }

  /** A snapshot's rows are ahead of its position, so no LSN shows that a restore took them back. */
  private void requireSameDatabase(Set<Flow> polled) {
    Optional<DatabaseIdentity> known = context.server().identity();
    if (known.isPresent()
        && polled.stream().anyMatch(flow -> flow.isSnapshotting() || flow.isSettling())
        && context
            .askCatalog(SourceMetadata::identity)
            .filter(now -> !now.equals(known.get()))
            .isPresent()) {
      throw FlowErrors.restoredMeanwhile(context.server());
    }
  }

  private void bind(Flow flow) {
    Instances instances = flows.instances();
    Optional<CaptureInstance> before = flow.binding.map(Binding::instance);
    flow.binding =
        flow.work().flatMap(work -> instances.find(work.target().instance())).map(Binding::to);
    if (flow.binding.isEmpty()) {
      if (flow.job.isPresent()) {
        flow.discardWork();
      }
      flow.binding =
          Optional.of(flow.needsSnapshot() ? instances.fresh(flow) : instances.continuing(flow));
    }
    CaptureInstance now = flow.binding.get().instance();
    if (before
        .filter(i -> i.identity().equals(now.identity()) && i.source().equals(now.source()))
        .isEmpty()) {
      flow.description = Optional.empty();
    }
  }

  private void verify(Flow flow, Poll poll, Poll.Table polled) {
    TableState state = flow.followed().orElseThrow();
    CaptureInstance instance = flow.binding.orElseThrow().instance();
    flow.waitingFor =
        Continuity.verify(flow.source(), state, instance, poll.head(), polled, context.server());
    snapshots.requireSameOffset(flow, state);
    if (flow.waitingFor.isPresent()) {
      return;
    }
    Ddl.requireNoHiddenType(
        polled.ddl().stream()
            .filter(
                ddl ->
                    ddl.lsn().isAfter(state.position().lsn())
                        && ddl.lsn().isAfter(state.loadedAfter()))
            .toList(),
        flow.source(),
        state.layout());
    flow.polled = Optional.of(polled);
    for (Ddl ddl : polled.ddl()) {
      if (ddl.lsn().isAfter(flow.describedThrough)) {
        flow.describedThrough = ddl.lsn();
        flow.description = Optional.empty();
      }
    }
    poll.head().ifPresent(head -> advice.onPosition(flow, state.position(), head));
  }

  private void describe() {
    List<Flow> unknown =
        flows.active().stream().filter(flow -> flow.description.isEmpty()).toList();
    if (unknown.isEmpty()) {
      return;
    }
    List<CaptureInstance> instances =
        unknown.stream().map(flow -> flow.binding.orElseThrow().instance()).distinct().toList();
    PerKey<CaptureInstance, TableDescription> answers =
        context.askCatalog(catalog -> catalog.describe(instances));
    for (Flow flow : unknown) {
      context
          .faults()
          .guard(
              flow,
              () -> {
                TableDescription table = answers.get(flow.binding.orElseThrow().instance());
                flow.description = Optional.of(table);
                advice.onDescribed(flow, table);
              });
    }
  }

  private void prepare(Flow flow, TableDescription table, Optional<Position> head) {
    if (flow.configuration().scdType() != ScdType.SCD_TYPE_1 && !context.zoneKnown()) {
      throw FlowErrors.zoneUnknown(flow);
    }
    Layouts layouts = new Layouts(context.choice(flow, table));
    if (flow.job.isPresent()) {
      if (fits(flow, flow.job.get().work, layouts, table)) {
        return;
      }
      flow.discardWork();
      flow.polled = Optional.empty();
    }
    if (flow.needsSnapshot()) {
      snapshots.start(
          flow,
          table,
          snapshots.layout(flow, layouts, table),
          head,
          keepsItsChanges(flow, table) ? Snapshots.Reason.REFRESH : Snapshots.Reason.LOAD);
    } else if (flow.polled.isPresent()) {
      follow(flow, table, layouts, head);
    }
  }

  /**
   * A type change spoils the stored values, but the changes since the position can still be read.
   */
  private static boolean keepsItsChanges(Flow flow, TableDescription table) {
    return flow.broken.filter(why -> why.code() == ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE).isPresent()
        && flow.stored.orElseThrow().instance().equals(table.instance().identity());
  }

  /** Whether work that was planned earlier is still what the source and the settings call for. */
  private boolean fits(Flow flow, Work work, Layouts layouts, TableDescription table) {
    TableLayout planned = work.target().layout();
    if (work.scan().isPresent()) {
      return snapshots.layout(flow, layouts, table).equals(planned)
          && (work.isScanned()
              || (!table.typeChangePending()
                  && work.scan().get().chunkKey().equals(context.choice(flow, table).chunkKey())));
    }
    return layouts.follow(planned, column -> true).layout().equals(planned);
  }

  private void follow(Flow flow, TableDescription table, Layouts layouts, Optional<Position> head) {
    TableState stored = flow.stored.orElseThrow();
    Position position = flow.position.orElseThrow();
    CaptureInstance instance = flow.binding.orElseThrow().instance();
    List<Ddl> history = flow.polled.orElseThrow().ddl();
    boolean switches = !instance.identity().equals(stored.instance());
    if (switches && table.typeChangePending()) {
      Snapshots.awaitCapture(flow);
      return;
    }
    if (wantsRefresh(flow, head)) {
      snapshots.start(
          flow, table, snapshots.layout(flow, layouts, table), head, Snapshots.Reason.REFRESH);
      return;
    }
    Layouts.Followed followed =
        layouts.follow(
            stored.layout(),
            column ->
                !switches
                    && history.stream()
                        .noneMatch(
                            ddl -> !ddl.lsn().isAfter(position.lsn()) && ddl.mayDrop(column)));

    Optional<Flow.Boundary> reached = flow.boundary.filter(at -> flow.hasReached(at.commit()));
    if (switches || reached.isPresent()) {
      schemaChanged = true;
      advice.onSchemaChange(
          flow, switches ? "capture instance " + instance.name() : reached.orElseThrow().what());
    }
    flow.boundary = Optional.empty();

    if (followed.needsBackfill()) {
      snapshots.start(flow, table, followed.layout(), head, Snapshots.Reason.BACKFILL);
    } else if (switches || needsCommit(flow, followed.layout(), head)) {
      TableState target =
          stored.next(
              instance.identity(),
              followed.layout(),
              position,
              context.server().identity().orElse(null),
              context.clock().now());
      flow.start(Work.change(stored, target), context.clock());
    } else {
      flow.boundary = head.flatMap(last -> nextBoundary(flow, history, last));
      advice.onUpToDate(flow, table);
    }
  }

  /** History first applies the changes that wait, so that a refresh loses no version. */
  private boolean wantsRefresh(Flow flow, Optional<Position> head) {
    return flow.refreshRequested
        && context.admitsRefresh(flow)
        && (flow.configuration().scdType() != ScdType.SCD_TYPE_2
            || head.map(flow::hasReached).orElse(true));
  }

  private boolean needsCommit(Flow flow, TableLayout layout, Optional<Position> head) {
    TableState stored = flow.stored.orElseThrow();
    DeltaSchema format = flow.delta.orElseThrow().schema();
    return !layout.equals(stored.layout())
        || !Snapshots.format(flow, layout).equals(format)
        // Only at the head, since a table sits out the batch that is planned while it commits.
        || (head.filter(flow::hasReached).isPresent()
            && flow.position.orElseThrow().isAfter(stored.position())
            && stored.writtenAt().plus(IDLE_COMMIT_INTERVAL).isBefore(context.clock().now()));
  }

  /** The first DDL or start of a newer instance that is captured and not yet reached. */
  private Optional<Flow.Boundary> nextBoundary(Flow flow, List<Ddl> history, Position head) {
    TreeMap<Lsn, String> changes = new TreeMap<>();
    history.forEach(ddl -> changes.put(ddl.lsn(), ddl.command().strip()));
    flow.binding
        .flatMap(Binding::successor)
        .filter(newer -> newer.startLsn() != null)
        .ifPresent(newer -> changes.put(newer.startLsn(), "capture instance " + newer.name()));
    return Optional.ofNullable(changes.higherEntry(flow.position.orElseThrow().lsn()))
        .filter(next -> !next.getKey().isAfter(head.lsn()))
        .map(
            next ->
                new Flow.Boundary(
                    context
                        .askCatalog(catalog -> catalog.commitAt(next.getKey()))
                        .orElse(
                            new Position(next.getKey(), flow.position.orElseThrow().time(), null)),
                    next.getValue()));
  }

  private static Optional<CaptureInstance.Identity> identity(Flow flow) {
    return flow.binding.map(bound -> bound.instance().identity());
  }
}
