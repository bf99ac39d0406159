package io.tailrace.sqlserver.direct;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Warning;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.ObjectState;
import io.tailrace.sqlserver.ObjectStates;
import io.tailrace.sqlserver.Retention;
import io.tailrace.sqlserver.SourceDatabase;
import io.tailrace.sqlserver.SourceErrors;
import io.tailrace.sqlserver.TrackedChanges;
import io.tailrace.sqlserver.cdc.Relocation;
import io.tailrace.sqlserver.schema.UniqueIndex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A database with change tracking, as a pipeline's source. A position is its version. */
public final class TrackingSource extends DirectSource {
  /** While the version stands still, the head takes a new time this often, as CDC's does. */
  private static final Duration HEAD_LASTS = Duration.ofMinutes(5);

  /**
   * What a table will be told, once its changes are counted.
   *
   * @param snapshot why it must be read whole, if it must
   */
  private record Plan(
      DirectTable table, Optional<TableSignal.Reason> snapshot, TrackedChanges.Question question) {}

  private final SourceDatabase discovered;
  private Optional<Position> head = Optional.empty();

  public TrackingSource(PipelineSpec pipeline, SourceDatabase discovered) {
    super(pipeline, discovered, ReplicationMethod.CHANGE_TRACKING);
    this.discovered = discovered;
  }

  /** Every poll looks at the tables, since neither a truncation nor DDL moves the version. */
  @Override
  public PollResult poll(PollRequest request, Cancellation cancellation) {
    Answers answers = new Answers();
    ObjectStates.Look look = look(request.targets(), cancellation);
    Position now = headOf(look);
    head =
        head.filter(old -> old.isSameAs(now) && now.time().isBefore(old.time().plus(HEAD_LASTS)))
            .or(() -> Optional.of(now));
    long version = TrackedChanges.version(now.lsn());
    List<Plan> plans = new ArrayList<>();
    for (DirectTable table : tables(request.targets(), look, answers, cancellation)) {
      answers.guard(table.target(), () -> plan(table, version, answers).ifPresent(plans::add));
    }
    PerKey<TrackedChanges.Question, TrackedChanges.Pending> pending =
        database()
            .trackedChanges(cancellation)
            .pending(
                plans.stream().map(Plan::question).distinct().toList(),
                request.rowLimit(),
                server().snapshotIsolation());
    for (Plan plan : plans) {
      answers.guard(
          plan.table().target(),
          () ->
              answers.put(
                  plan.table().target(), signal(plan, pending.get(plan.question()), answers)));
    }
    return answers.result(head.get());
  }

  @Override
  public Optional<Position> head(Cancellation cancellation) {
    return Optional.of(headOf(look(List.of(), cancellation)));
  }

  @Override
  public Optional<Retention> retention(Cancellation cancellation) {
    return database().catalog(cancellation).trackingRetention();
  }

  private static Position headOf(ObjectStates.Look look) {
    return new Position(
        TrackedChanges.lsn(Objects.requireNonNullElse(look.version(), 0L)), look.now(), null);
  }

  /** Empty if the table has its answer with no count. */
  private Optional<Plan> plan(DirectTable table, long version, Answers answers) {
    ObjectState.Tracking tracking = table.object().tracking();
    if (server().readOnly()) {
      throw DirectErrors.onSecondary(table.name());
    }
    if (tracking == null) {
      throw DirectErrors.notTracked(table.object().name(), server());
    }
    if (table.askedSnapshot().isPresent()) {
      return Optional.of(toSnapshot(table, table.askedSnapshot().get(), version));
    }
    Bookmark followed = table.followed();
    long position = TrackedChanges.version(followed.position().lsn());
    TrackingStart start = TrackingStart.of(followed.origin());
    if (position > version) {
      throw Relocation.explain(
          SourceErrors.restored(table.name(), "it has not come to version " + position),
          table.target(),
          discovered.place());
    }
    // Turning tracking off and on is DDL, so it shows even where the begin version does not.
    boolean began =
        tracking.begin() != start.begin()
            || (start.isBlindAt(position)
                && !table.object().modified().equals(followed.origin().tableModified()));
    if (!table.isFollowing() && (began || table.isOutdated())) {
      answers.put(table.target(), new TableSignal.Outdated());
      return Optional.empty();
    }
    if (began) {
      if (tracking.begin() != start.begin()) {
        answers.notice(reloaded(table));
      }
      return Optional.of(toSnapshot(table, TableSignal.Reason.RELOAD, version));
    }
    if (table.isFollowing() && table.followedLayout().needsBackfill()) {
      return Optional.of(toSnapshot(table, TableSignal.Reason.BACKFILL, version));
    }
    requireKey(table, followed.layout());
    boolean asksForOldRow = start.isBlindAt(position) && start.hadOldRow();
    if (position == version
        && !asksForOldRow
        && tracking.minValid() != null
        && tracking.minValid() <= position) {
      answers.put(table.target(), goOn(table, 0));
      return Optional.empty();
    }
    return Optional.of(
        new Plan(
            table,
            Optional.empty(),
            new TrackedChanges.Question(
                table.object(), position, asksForOldRow ? primaryKey(table) : List.of())));
  }

  private static Plan toSnapshot(DirectTable table, TableSignal.Reason reason, long version) {
    requireKey(table, table.snapshotLayout());
    boolean blind = Objects.requireNonNull(table.object().tracking()).begin() == version;
    return new Plan(
        table,
        Optional.of(reason),
        new TrackedChanges.Question(
            table.object(), version, blind ? primaryKey(table) : List.of()));
  }

  private TableSignal signal(Plan plan, TrackedChanges.Pending pending, Answers answers) {
    DirectTable table = plan.table();
    long begin = Objects.requireNonNull(table.object().tracking()).begin();
    if (plan.snapshot().isPresent()) {
      return table.snapshot(
          new TrackingStart(begin, pending.hasOldRow()).state(),
          null,
          head.orElseThrow(),
          plan.snapshot().get());
    }
    if (pending.minValid() > plan.question().after()) {
      throw TrackedChanges.purged(table.name(), plan.question().after(), pending.minValid());
    }
    if (plan.question().oldRowsBy().isEmpty() || pending.hasOldRow()) {
      return goOn(table, pending.rows());
    }
    if (!table.isFollowing()) {
      return new TableSignal.Outdated();
    }
    answers.notice(reloaded(table));
    return table.snapshot(
        new TrackingStart(begin, false).state(),
        null,
        head.orElseThrow(),
        TableSignal.Reason.RELOAD);
  }

  private static TableSignal goOn(DirectTable table, long rows) {
    String state = table.followed().origin().state();
    TableLayout layout =
        table.isFollowing() ? table.followedLayout().layout() : table.followed().layout();
    return layout.equals(table.followed().layout())
        ? table.changes(state, null, rows)
        : table.schemaChange(state, layout);
  }

  private static void requireKey(DirectTable table, TableLayout layout) {
    if (!layout.key().stream()
        .map(index -> layout.columns().get(index).sourceId())
        .collect(Collectors.toSet())
        .equals(Set.copyOf(primaryKeyIds(table)))) {
      throw DirectErrors.notThePrimaryKey(table.name(), primaryKey(table));
    }
  }

  private static List<Integer> primaryKeyIds(DirectTable table) {
    return table.choice().table().indexes().stream()
        .filter(UniqueIndex::primary)
        .flatMap(index -> index.columnIds().stream())
        .toList();
  }

  private static List<String> primaryKey(DirectTable table) {
    return primaryKeyIds(table).stream()
        .flatMap(id -> table.choice().table().column(id).stream())
        .map(SourceColumn::name)
        .toList();
  }

  private static Warning reloaded(DirectTable table) {
    return new Warning(
        table.target().table().destination(),
        "TABLE_RELOADED",
        "%s was emptied, or its change tracking was turned off and on. No changes record that, so it is read again."
            .formatted(table.name()));
  }
}
