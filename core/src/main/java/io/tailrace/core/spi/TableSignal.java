package io.tailrace.core.spi;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.Position;
import io.tailrace.core.schema.TableLayout;
import java.util.Optional;

/** The source's answer to one {@link PollTarget}. */
public sealed interface TableSignal {

  /**
   * The log goes on from the followed bookmark, in the same layout. It answers {@code Follow} and
   * both resumptions.
   *
   * @param origin as a commit must record it now
   * @param boundary the next schema change that is captured. A batch must end there, and the table
   *     must ask again. Only {@code Follow} is given one.
   */
  record Changes(Origin origin, SourceTable table, Backlog backlog, Optional<Position> boundary)
      implements TableSignal {}

  /** The table must commit another origin or layout, at its position, before it goes on. */
  record SchemaChange(Origin origin, TableLayout layout, Backlog backlog) implements TableSignal {}

  /**
   * A snapshot can start. It answers {@code Load} and {@code Refresh}, and {@code Follow} if a new
   * column needs its values.
   *
   * @param latest the newest position from which the origin holds every change
   */
  record Snapshot(
      Origin origin, SourceTable table, TableLayout layout, Position latest, Reason reason)
      implements TableSignal {}

  enum Reason {
    /** The changes since the table's position, if it has one, cannot be read. */
    LOAD,
    REFRESH,
    /** A new column needs its values. */
    BACKFILL,
    /** The method itself calls for reading the table again, which is no refresh. */
    RELOAD,
    /** Only the keys are read, to find the rows that are gone. */
    KEYS
  }

  /** The job is no longer what the source and the settings call for. */
  record Outdated() implements TableSignal {}

  /**
   * Nothing can be told yet.
   *
   * @param awaited completes "it waits for"
   */
  record NotReady(String awaited) implements TableSignal {}

  /** A {@link TailraceException}, such as for a gap in the log, or a {@link SchemaDrift}. */
  record Failed(RuntimeException cause) implements TableSignal {}
}
