package io.tailrace.pipeline.update;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Commit;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.select.VisibleTable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The capture instance that a flow reads.
 *
 * @param successor a newer instance, which takes over at its start LSN
 */
record Binding(CaptureInstance instance, Optional<CaptureInstance> successor) {

  /** Chooses among the instances that the login may read. */
  record Choice(List<CaptureInstance> instances, List<VisibleTable> tables, Context context) {

    /** For a new snapshot: the newest instance of the table with that name, else of the old one. */
    Binding fresh(Flow flow) {
      return named(flow)
          .or(() -> flow.stored.flatMap(state -> newest(state.instance().sourceObjectId())))
          .map(instance -> new Binding(instance, Optional.empty()))
          .orElseThrow(() -> missing(flow));
    }

    /** For work under way: its own instance, while that exists. */
    Optional<Binding> of(CaptureInstance.Identity identity) {
      return instances.stream()
          .filter(instance -> instance.identity().equals(identity))
          .findFirst()
          .map(instance -> new Binding(instance, Optional.empty()));
    }

    /** For going on from a position, with no change lost and none read twice. */
    Binding continuing(Flow flow, CaptureInstance.Identity stored, Commit position) {
      if (named(flow).filter(i -> i.sourceObjectId() != stored.sourceObjectId()).isPresent()) {
        throw FlowErrors.recreated(flow);
      }
      CaptureInstance newest = newest(stored.sourceObjectId()).orElseThrow(() -> missing(flow));
      if (newest.identity().equals(stored) || newest.continues(position.lsn())) {
        return new Binding(newest, Optional.empty());
      }
      return of(stored)
          .map(older -> new Binding(older.instance(), Optional.of(newest)))
          .orElseThrow(() -> FlowErrors.instanceReplaced(flow, stored.name(), newest));
    }

    private Optional<CaptureInstance> named(Flow flow) {
      return newest(instance -> context.sameName(instance.source(), flow.source()));
    }

    private Optional<CaptureInstance> newest(int sourceObjectId) {
      return newest(instance -> instance.sourceObjectId() == sourceObjectId);
    }

    /** By creation, since cleanup raises the start LSNs of both instances until they are equal. */
    private Optional<CaptureInstance> newest(Predicate<CaptureInstance> wanted) {
      return instances.stream()
          .filter(wanted)
          .max(
              Comparator.comparing(CaptureInstance::created)
                  .thenComparing(
                      CaptureInstance::startLsn, Comparator.nullsLast(Comparator.naturalOrder())));
    }

    private TailraceException missing(Flow flow) {
      Optional<Integer> storedId = flow.stored.map(state -> state.instance().sourceObjectId());
      Optional<VisibleTable> table =
          tables.stream()
              .filter(visible -> context.sameName(visible.name(), flow.source()))
              .findFirst()
              .or(
                  () ->
                      tables.stream()
                          .filter(t -> storedId.equals(Optional.of(t.objectId())))
                          .findFirst());
      if (table.isEmpty()) {
        return FlowErrors.notFound(flow, context.server());
      }
      return table.get().tracked()
          ? FlowErrors.notReadable(table.get().name(), context.server())
          : FlowErrors.notTracked(flow, table.get().name());
    }
  }
}
