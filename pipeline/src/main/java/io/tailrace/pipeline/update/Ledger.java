package io.tailrace.pipeline.update;

import io.tailrace.core.closure.Lag;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Words;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.delta.DeltaTableStore;
import io.tailrace.pipeline.state.Json;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.pipeline.state.TableState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps the pipeline state: the last completed cut, and how far the idle tables have come. */
final class Ledger {
  private static final Duration TIDY_INTERVAL = Duration.ofDays(1);

  private final Context context;
  private final Flows flows;
  private PipelineState saved;
  private PipelineState.@Nullable Cut cut;

  /** While the event of a new cut is due: the lag that its batch found. */
  private Optional<Lag> lagBeforeCut = Optional.empty();

  Ledger(Context context, Flows flows, PipelineState saved) {
    this.context = context;
    this.flows = flows;
    this.saved = saved;
    this.cut = saved.cut();
  }

  Optional<Lsn> lastCut() {
    return Optional.ofNullable(cut).map(last -> last.commit().lsn());
  }

  /** The commit time up to which every table is complete; empty while one has never been loaded. */
  Optional<Instant> finalizedUntil() {
    return flows.all().stream().anyMatch(flow -> flow.position.isEmpty())
        ? Optional.empty()
        : flows.all().stream()
            .map(flow -> flow.position.orElseThrow().time())
            .min(Comparator.naturalOrder());
  }

  /** A primary whose log ends before the last cut was restored, and that cut is of another log. */
  void see(Optional<Position> head) {
    if (cut != null
        && !context.server().readOnly()
        && head.filter(cut.commit()::isAfter).isPresent()) {
      cut = null;
    }
  }

  /** Completes a cut with the tables that are exactly at it. */
  void complete(Position at, Lag found) {
    // Only a restore gives a later commit a lower LSN, and then the old cut is of another log.
    if (cut != null && cut.commit().isAfter(at) && !at.time().isAfter(cut.commit().time())) {
      return;
    }
    List<Flow> there =
        flows.all().stream()
            .filter(flow -> flow.failure.isEmpty() && flow.broken.isEmpty())
            .filter(flow -> flow.position.filter(at::isSameAs).isPresent())
            .toList();
    Map<String, Long> versions = new TreeMap<>();
    there.stream()
        .filter(flow -> !flow.isSettling())
        .forEach(
            flow -> versions.put(flow.destination().folder(), flow.delta.orElseThrow().version()));
    PipelineState.Cut next = new PipelineState.Cut(at, versions);
    if (!there.isEmpty() && !next.equals(cut)) {
      cut = next;
      lagBeforeCut = Optional.of(found);
    }
  }

  void save() {
    PipelineState state = new PipelineState(Json.FORMAT_VERSION, cut, entries());
    if (!state.equals(saved)) {
      state.write(context.pipeline(), context.storage());
      saved = state;
    }
    if (lagBeforeCut.isPresent() && cut != null) {
      Lag lag = lagBeforeCut.get();
      lagBeforeCut = Optional.empty();
      context
          .events()
          .info(
              "cut_completed",
              null,
              "Cut completed at LSN %s, with %s of %s."
                  .formatted(
                      cut.commit().lsn(),
                      cut.versions().size(),
                      Words.count(flows.all().size(), "table")),
              EventLog.details(
                  "lsn",
                  cut.commit().lsn(),
                  "commit_time",
                  cut.commit().time(),
                  "finalized_until",
                  finalizedUntil().orElse(null),
                  "apply_lag_ms",
                  lag.apply().toMillis(),
                  "capture_lag_ms",
                  lag.capture().toMillis(),
                  "versions",
                  cut.versions()));
    }
  }

  /** Once a day, removes each table's expired files. The last cut's versions stay readable. */
  void tidy() {
    Instant now = context.clock().now();
    BooleanSupplier stop = context.budget().cancellation()::isCancelled;
    boolean any = false;
    for (Flow flow : flows.active()) {
      if (flow.delta.isPresent()
          && flow.job.isEmpty()
          && flow.tidiedAt.plus(TIDY_INTERVAL).isBefore(now)) {
        String folder = flow.destination().folder();
        long latest = flow.delta.get().version();
        tidy(
            folder,
            saved.cut() == null ? latest : saved.cut().versions().getOrDefault(folder, latest));
        if (stop.getAsBoolean()) {
          return;
        }
        flow.tidiedAt = now;
        any = true;
      }
    }
    if (any) {
      String events = context.pipeline().eventLogFolder();
      DeltaSnapshot.open(context.storage(), events).ifPresent(log -> tidy(events, log.version()));
    }
  }

  private void tidy(String folder, long keptVersion) {
    Instant now = Instant.now();
    try {
      new DeltaTableStore(context.storage())
          .expire(folder, keptVersion, now, context.budget().cancellation());
      context
          .storage()
          .removeLeftovers(context.pipeline().stateFolder(), now.minus(Duration.ofDays(1)));
    } catch (Cancellation.Cancelled stopped) {
      // The next update finishes it.
    } catch (IOException | UncheckedIOException | TailraceException failure) {
      context
          .events()
          .warn(
              null,
              "UPKEEP_FAILED",
              "Expired files of %s stay: %s"
                  .formatted(folder, TailraceException.of(failure).getMessage()));
    }
  }

  private List<PipelineState.Entry> entries() {
    Map<Destination, PipelineState.Entry> before = new HashMap<>();
    saved.tables().forEach(entry -> before.put(entry.destination(), entry));
    Map<Destination, PipelineState.Entry> entries = new LinkedHashMap<>();
    for (Flow flow : flows.all()) {
      PipelineState.Entry old = before.get(flow.destination());
      if (flow.stored.isPresent()) {
        entries.put(flow.destination(), entry(flow, flow.stored.get()));
      } else if (old != null && flow.failure.isPresent()) {
        // Its table could not be opened this time, which says nothing against what is known of it.
        entries.putIfAbsent(flow.destination(), old);
      }
    }
    return List.copyOf(entries.values());
  }

  private static PipelineState.Entry entry(Flow flow, TableState stored) {
    Position position = flow.position.orElseThrow();
    return new PipelineState.Entry(
        flow.destination(),
        flow.source(),
        stored.instance().sourceObjectId(),
        stored.loadId(),
        position.isAfter(stored.position())
            ? new PipelineState.Idle(stored.position().lsn(), position)
            : null,
        flow.isSettling(),
        flow.refreshRequested,
        flow.tidiedAt);
  }
}
