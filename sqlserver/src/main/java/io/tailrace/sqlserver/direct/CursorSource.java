package io.tailrace.sqlserver.direct;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.Replication;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.CursorRows;
import io.tailrace.sqlserver.CursorWindow;
import io.tailrace.sqlserver.Masks;
import io.tailrace.sqlserver.SourceDatabase;
import io.tailrace.sqlserver.SourceErrors;
import io.tailrace.sqlserver.schema.ColumnChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads, once in a round, the rows of each table whose cursor column has moved. */
public final class CursorSource extends RoundSource {
  /**
   * What a table will be told, once its cursor's last value is known.
   *
   * @param snapshot why it must be read whole, if it must
   */
  private record Plan(
      DirectTable table, Optional<TableSignal.Reason> snapshot, CursorRows.Question question) {}

  private final Pace pace;

  public CursorSource(
      PipelineSpec pipeline, SourceDatabase discovered, SourceId id, Clock clock, Pace pace) {
    super(pipeline, discovered, id, clock, pace);
    this.pace = pace;
  }

  /** Past every position, so that a comparison can read the rows that have moved since any. */
  @Override
  public Optional<Position> head(Cancellation cancellation) {
    return Optional.of(
        new Position(
            new Lsn(Long.MAX_VALUE, (short) 0), look(List.of(), cancellation).now(), null));
  }

  @Override
  void answer(
      List<DirectTable> tables,
      Position round,
      long rowLimit,
      Answers answers,
      Cancellation cancellation) {
    List<Plan> plans = new ArrayList<>();
    tables.forEach(
        table ->
            answers.guard(table.target(), () -> plan(table, round, answers).ifPresent(plans::add)));
    PerKey<CursorRows.Question, CursorRows.Pending> pending =
        database()
            .cursorRows(cancellation)
            .pending(
                plans.stream().map(Plan::question).distinct().toList(),
                rowLimit,
                server().snapshotIsolation());
    plans.forEach(
        plan ->
            answers.guard(
                plan.table().target(),
                () ->
                    answers.put(
                        plan.table().target(), signal(plan, pending.get(plan.question()), round))));
  }

  /** Empty if the table has its answer with no query. */
  private Optional<Plan> plan(DirectTable table, Position round, Answers answers) {
    SourceColumn column = cursor(table);
    if (table.askedSnapshot().isPresent()) {
      return Optional.of(toSnapshot(table, column, table.askedSnapshot().get()));
    }
    Bookmark followed = table.followed();
    CursorState reached = CursorState.of(followed.origin());
    boolean sameCursor =
        reached.column().equals(CursorState.describe(column))
            && table.keepsColumnIds(followed.origin());
    Optional<TableSignal> signal = Optional.empty();
    if (!table.isFollowing()) {
      signal =
          Optional.of(
              !sameCursor || table.isOutdated()
                  ? new TableSignal.Outdated()
                  : table.unchanged(reached.state(), window(table, column, reached.value())));
    } else if (!sameCursor || table.followedLayout().needsBackfill()) {
      return Optional.of(
          toSnapshot(
              table, column, sameCursor ? TableSignal.Reason.BACKFILL : TableSignal.Reason.RELOAD));
    } else if (!table.followedLayout().layout().equals(followed.layout())) {
      signal = Optional.of(table.schemaChange(reached.state(), table.followedLayout().layout()));
    } else if (pace != Pace.LOOK && !round.isAfter(followed.position())) {
      signal =
          Optional.of(table.unchanged(reached.state(), window(table, column, reached.value())));
    } else if (pace != Pace.LOOK && isComparisonDue(table, reached, round)) {
      Position before =
          new Position(
              round.lsn().previous(), round.time(), null, followed.position().completeThrough());
      signal =
          Optional.of(
              table.snapshot(
                  new CursorState(round.time(), reached.column(), reached.value()).state(),
                  null,
                  before,
                  TableSignal.Reason.KEYS));
    }
    signal.ifPresent(answer -> answers.put(table.target(), answer));
    return signal.isPresent()
        ? Optional.empty()
        : Optional.of(
            new Plan(
                table,
                Optional.empty(),
                new CursorRows.Question(table.object(), window(table, column, ""), true)));
  }

  private static boolean isComparisonDue(DirectTable table, CursorState reached, Position round) {
    return replication(table)
        .deletionInterval()
        .filter(
            interval ->
                !reached.keysComparedAt().equals(round.time())
                    && !round.time().isBefore(reached.keysComparedAt().plus(interval)))
        .isPresent();
  }

  private static Plan toSnapshot(
      DirectTable table, SourceColumn column, TableSignal.Reason reason) {
    if (!table.snapshotLayout().hasKey() && !appends(table)) {
      throw DirectErrors.cursorNeedsKey(table.name());
    }
    return new Plan(
        table,
        Optional.of(reason),
        new CursorRows.Question(
            table.object(), new CursorWindow(column, "", "", appends(table)), false));
  }

  private TableSignal signal(Plan plan, CursorRows.Pending pending, Position round) {
    DirectTable table = plan.table();
    CursorWindow asked = plan.question().window();
    CursorWindow window =
        new CursorWindow(asked.column(), asked.from(), pending.to(), asked.appends());
    if (plan.snapshot().isPresent()) {
      return table.snapshot(
          new CursorState(round.time(), CursorState.describe(asked.column()), pending.to()).state(),
          window,
          round,
          plan.snapshot().get());
    }
    CursorState reached = CursorState.of(table.followed().origin());
    // They are hex digits of one length.
    if (window.isRowVersion() && pending.to().compareTo(reached.value()) < 0) {
      throw SourceErrors.restored(table.name(), "its rowversions have gone back");
    }
    return table.changes(
        new CursorState(reached.keysComparedAt(), reached.column(), pending.to()).state(),
        window,
        pending.rows());
  }

  /** From the stored table's last value. A snapshot has no lower end. */
  private static CursorWindow window(DirectTable table, SourceColumn column, String to) {
    String from =
        table.target().goal() instanceof PollTarget.ResumeSnapshot
            ? ""
            : CursorState.of(table.target().stored().orElseThrow().origin()).value();
    return new CursorWindow(
        column,
        CursorWindow.lookingBack(column.type(), from, replication(table).cursorLookback()),
        to,
        appends(table));
  }

  private static SourceColumn cursor(DirectTable table) {
    ColumnChoice choice = table.choice();
    String name =
        replication(table).cursorColumn().orElseThrow(() -> DirectErrors.noCursor(table.name()));
    SourceColumn column =
        choice.table().columns().stream()
            .filter(one -> Names.same(one.name(), name, choice.caseSensitive()))
            .findFirst()
            .orElseThrow(() -> DirectErrors.cursorNotFound(choice.table(), name));
    if (!CursorWindow.suits(column.type())) {
      throw DirectErrors.cursorUnusable(table.name(), column, "its type is " + column.type());
    }
    // Its last value is stored, and a log finds the rows that it has already by it.
    if (!column.type().name().equals("timestamp") && !choice.mayBeBound(column.id())) {
      throw DirectErrors.cursorUnusable(
          table.name(), column, "the lake does not get its plain values");
    }
    Masks.requireClear(
        table.name(),
        choice.table().concealment().maskedColumns().stream()
            .filter(column.name()::equals)
            .toList(),
        table.database().server().user());
    return column;
  }

  private static boolean appends(DirectTable table) {
    return table.choice().configuration().scdType() == ScdType.APPEND_ONLY;
  }

  private static Replication replication(DirectTable table) {
    return table.choice().configuration().replication();
  }
}
