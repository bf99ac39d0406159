package io.tailrace.pipeline.update;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.schema.Layouts;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.state.Json;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.work.Work;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Starts a flow's snapshot, at an LSN from which its changes continue with no gap. */
record Snapshots(Context context) {
  enum Reason {
    /** The table is new, or cannot go on from its position. */
    LOAD,
    REFRESH,
    /** A new column needs its values. */
    BACKFILL
  }

  TableLayout layout(Flow flow, Layouts layouts, TableDescription table) {
    return flow.stored
        .map(stored -> layouts.refreshed(stored.layout(), keepsColumnIds(stored, table)))
        .orElseGet(layouts::first);
  }

  /** A new table numbers its columns anew, and a restored one gives the lost ids to others. */
  private boolean keepsColumnIds(TableState stored, TableDescription table) {
    return stored.instance().sourceObjectId() == table.instance().sourceObjectId()
        && (stored.database() == null
            || context.server().identity().map(stored.database()::equals).orElse(true));
  }

  /** It throws for table properties that cannot be honoured. */
  static DeltaSchema format(Flow flow, TableLayout layout) {
    DeltaSchema format =
        DeltaSchema.of(
            flow.delta.map(DeltaSnapshot::schema),
            layout.fields(),
            flow.configuration().tableProperties());
    if (layout.scdType() != ScdType.APPEND_ONLY) {
      format.requireRowsCanChange();
    }
    return format;
  }

  /** The source table and its change table must agree before one layout can read both. */
  static void awaitCapture(Flow flow) {
    flow.waitingFor = Optional.of("capture to reach the last DDL on " + flow.source());
    flow.description = Optional.empty();
  }

  void start(
      Flow flow,
      TableDescription table,
      TableLayout layout,
      Optional<Position> head,
      Reason reason) {
    format(flow, layout);
    if (!layout.hasKey() && context.server().readOnly()) {
      throw FlowErrors.keylessOnReplica(flow);
    }
    CaptureInstance instance = flow.binding.orElseThrow().instance();
    // Until the snapshot starts, the flow's changes must not be applied in its old layout.
    flow.polled = Optional.empty();
    flow.boundary = Optional.empty();
    if (instance.startLsn() == null || table.typeChangePending()) {
      awaitCapture(flow);
      return;
    }
    // On a quiet database the head can lie below a new instance's start for minutes.
    Position beforeStart =
        new Position(
            instance.startLsn().previous(),
            instance.created().atZone(context.source().zone()).toInstant(),
            null);
    Position latest = head.filter(last -> !beforeStart.isAfter(last)).orElse(beforeStart);
    // A table that keeps history goes on from its position, so that it misses no change. Type 2
    // can place the snapshot there too, since it rewinds each row by its first change.
    boolean continues = reason != Reason.LOAD && layout.scdType() != ScdType.SCD_TYPE_1;
    Position from = continues ? flow.position.orElseThrow() : latest;
    Position start = layout.scdType() == ScdType.SCD_TYPE_2 || from.isAfter(latest) ? from : latest;

    Instant now = context.clock().now();
    TableState target =
        new TableState(
            Json.FORMAT_VERSION,
            context.pipeline().name(),
            UUID.randomUUID().toString(),
            latest.isAfter(from) ? latest.lsn() : from.lsn(),
            UUID.randomUUID().toString(),
            context.server().identity().orElse(null),
            instance.identity(),
            from,
            layout,
            null,
            flow.stored
                .map(stored -> reason == Reason.BACKFILL ? stored.refreshedAt() : now)
                .orElse(null),
            now);
    flow.waitingFor = Optional.empty();
    flow.start(
        Work.snapshot(flow.stored, target, start, context.choice(flow, table).chunkKey()),
        context.clock());
    context
        .events()
        .info(
            "flow_definition",
            flow,
            "%s: snapshot of %s started at LSN %s."
                .formatted(flow.destination(), table.name(), start.lsn()),
            EventLog.details(
                "output_dataset", flow.destination().toString(),
                "input_datasets", List.of(table.name().toString()),
                "flow_type", layout.scdType(),
                "capture_instance", instance.name(),
                "snapshot_lsn", start.lsn(),
                "cause",
                    flow.stored.isEmpty()
                        ? "FIRST_LOAD"
                        : reason == Reason.BACKFILL ? "NEW_COLUMNS" : "FULL_REFRESH",
                "key", layout.keyNames(),
                "schema",
                    layout.fields().stream()
                        .map(
                            field ->
                                EventLog.details(
                                    "name", field.name(), "type", field.type().toString()))
                        .toList()));
  }

  /**
   * A table with no key places its changes by commit time, which a guessed offset must not shift.
   */
  void requireSameOffset(Flow flow, TableState state) {
    Overlap overlap = state.overlap();
    if (context.zoneKnown() || state.layout().hasKey() || overlap == null) {
      return;
    }
    LocalDateTime serverTime = overlap.start().serverTime();
    if (serverTime != null
        && state.isSettlingAt(state.position())
        && !serverTime.atZone(context.source().zone()).toInstant().equals(overlap.start().time())) {
      throw FlowErrors.offsetChanged(flow);
    }
  }
}
