package io.tailrace.sqlserver.direct;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.Spelling;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Origin;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.CursorWindow;
import io.tailrace.sqlserver.Masks;
import io.tailrace.sqlserver.ObjectState;
import io.tailrace.sqlserver.RowAccess;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceDatabase;
import io.tailrace.sqlserver.SourceTables;
import io.tailrace.sqlserver.schema.ColumnChoice;
import io.tailrace.sqlserver.schema.Layouts;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table as a poll has found it, and the answers that follow from its columns. */
record DirectTable(
    PollTarget target,
    ObjectState object,
    ColumnChoice choice,
    ReplicationMethod method,
    Optional<DatabaseIdentity> identity,
    Instant now,
    SourceDatabase database) {

  TableName name() {
    return target.table().source();
  }

  Bookmark followed() {
    return target.followed().orElseThrow();
  }

  boolean isFollowing() {
    return target.goal() instanceof PollTarget.Follow;
  }

  /** Why it asks for a snapshot, if it does. */
  Optional<TableSignal.Reason> askedSnapshot() {
    return target.goal() instanceof PollTarget.Load
        ? Optional.of(TableSignal.Reason.LOAD)
        : target.goal() instanceof PollTarget.Refresh
            ? Optional.of(TableSignal.Reason.REFRESH)
            : Optional.empty();
  }

  /**
   * Whether the stored column ids still mean the same. A view numbers its columns by their place.
   */
  boolean keepsColumnIds(Origin origin) {
    return object.id() == origin.tableId()
        && (origin.method() == ReplicationMethod.CDC || Identities.is(object, origin))
        && !Identities.isOfAnotherFork(origin, identity)
        && !(object.view() && !object.modified().equals(origin.tableModified()));
  }

  /**
   * The stored layout brought up to date. It throws for a change that only a refresh can follow.
   */
  Layouts.Followed followedLayout() {
    Layouts.Followed found = new Layouts(choice).follow(followed().layout(), column -> false);
    return new Layouts.Followed(withSpellings(found.layout()), found.needsBackfill());
  }

  TableLayout snapshotLayout() {
    Layouts layouts = new Layouts(choice);
    return withSpellings(
        target
            .stored()
            .map(stored -> layouts.refreshed(stored.layout(), keepsColumnIds(stored.origin())))
            .orElseGet(layouts::first));
  }

  /** Whether its job is no longer what the source and the settings call for. */
  boolean isOutdated() {
    if (object.view() && !keepsColumnIds(followed().origin())) {
      return true;
    }
    if (target.goal() instanceof PollTarget.ResumeSnapshot snapshot) {
      // A comparison of keys leaves the stored layout as it is.
      boolean fits =
          snapshotLayout().equals(followed().layout())
              || (target
                      .stored()
                      .filter(stored -> stored.layout().equals(followed().layout()))
                      .isPresent()
                  && followedLayout().layout().equals(followed().layout()));
      return !fits || (!snapshot.read() && !snapshot.splitKey().equals(choice.splitKey()));
    }
    return !followedLayout().layout().equals(followed().layout());
  }

  Origin origin(@Nullable String state) {
    return new Origin(
        method,
        state,
        method.name().toLowerCase(Locale.ROOT),
        0,
        object.created(),
        object.id(),
        identity.orElse(null),
        database.place(),
        object.modified());
  }

  TableSignal snapshot(
      @Nullable String state,
      @Nullable CursorWindow window,
      Position at,
      TableSignal.Reason reason) {
    TableLayout layout = reason == TableSignal.Reason.KEYS ? followed().layout() : snapshotLayout();
    Masks.requireClear(
        object.name(),
        layout.columns().stream().filter(StoredColumn::isLive),
        choice.table().concealment().maskedColumns(),
        database.server().user());
    // Two snapshots can share a position, and history keeps the rows of both only if their times
    // differ.
    Position start = reason == TableSignal.Reason.KEYS ? at : new Position(at.lsn(), now, null);
    return new TableSignal.Snapshot(
        origin(state), sourceTable(layout, window), layout, start, reason);
  }

  /** Any change that the source counts may be the next, since it does not tell their commits. */
  TableSignal changes(@Nullable String state, @Nullable CursorWindow window, long rows) {
    Position position = followed().position();
    Optional<Position> oldest =
        Optional.of(new Position(position.lsn().next(), position.time(), null))
            .filter(unused -> rows > 0);
    return new TableSignal.Changes(
        origin(state),
        sourceTable(followed().layout(), window),
        new Backlog(position, rows, oldest, Optional.empty()),
        Optional.empty());
  }

  /** It stays at its position, since nothing was asked about the time after that. */
  TableSignal unchanged(@Nullable String state, @Nullable CursorWindow window) {
    Position position = followed().position();
    return new TableSignal.Changes(
        origin(state),
        sourceTable(followed().layout(), window),
        new Backlog(position, 0, Optional.empty(), Optional.of(position)),
        Optional.empty());
  }

  TableSignal schemaChange(@Nullable String state, TableLayout layout) {
    return new TableSignal.SchemaChange(
        origin(state),
        layout,
        new Backlog(followed().position(), 0, Optional.empty(), Optional.empty()));
  }

  /** Change tracking does not tell how a changed key was spelled before. */
  private TableLayout withSpellings(TableLayout layout) {
    return method != ReplicationMethod.CHANGE_TRACKING
        ? layout
        : layout.withSpellings(
            layout.key().stream()
                .map(layout.columns()::get)
                .map(
                    column ->
                        Spelling.of(
                            column,
                            choice
                                .table()
                                .column(column.sourceId())
                                .map(SourceColumn::collation)
                                .orElse(null)))
                .toList());
  }

  private SourceTable sourceTable(TableLayout layout, @Nullable CursorWindow window) {
    // A backlog is cut by the key alone, so that a row cannot move from one split to another.
    List<SourceColumn> splitKey =
        layout.keyIsUnique()
                && layout.key().stream()
                    .map(layout.columns()::get)
                    .allMatch(column -> choice.mayBeBound(column.sourceId()))
            ? layout.key().stream()
                .flatMap(
                    index -> choice.table().column(layout.columns().get(index).sourceId()).stream())
                .distinct()
                .toList()
            : List.of();
    boolean upserts = layout.scdType() != ScdType.APPEND_ONLY;
    ServerInfo server = database.server();
    return SourceTables.of(
        choice,
        server,
        Optional.of(
            new RowAccess.Direct(
                object,
                splitKey,
                server.snapshotIsolation(),
                identity.map(DatabaseIdentity::recoveryForkGuid).orElse(null),
                upserts && !layout.keyIsUnique() ? layout.sourceKeyNames() : List.of(),
                window)));
  }
}
