package io.tailrace.engine.state;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Position;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.TableSnapshot;

/**
 * A version of one of the pipeline's tables.
 *
 * @param position how far it is current: its commit's position, or later if it had no changes since
 */
public record LoadedTable(TableSnapshot snapshot, TableState state, Position position) {

  /**
   * Takes a version, whoever wrote it. It throws unless the table is this pipeline's, as it left
   * it.
   */
  public static LoadedTable of(TableSnapshot snapshot, Selected table, String pipeline) {
    TableState state =
        TableState.parse(
            snapshot.state().orElseThrow(() -> foreign(table, "a Delta table of another program")),
            table.destination());
    if (!state.pipeline().equals(pipeline)) {
      throw foreign(table, "a table of the pipeline " + state.pipeline());
    }
    if (!snapshot.schema().fields().equals(state.layout().fields())) {
      throw new TailraceException(
          ErrorCode.TABLE_UNSUPPORTED,
          "Another program changed the columns of %s.".formatted(table.destination()),
          "Undo that change, or remove the table's folder to load it anew.");
    }
    return new LoadedTable(snapshot, state, state.position());
  }

  public static TailraceException foreign(Selected table, String what) {
    return new TailraceException(
        ErrorCode.FOREIGN_TABLE,
        "The folder %s holds %s.".formatted(table.destination().folder(), what),
        "Give %s another destination_table, or move that folder away.".formatted(table.source()));
  }

  public LoadedTable at(Position later) {
    return new LoadedTable(snapshot, state, later);
  }

  public Bookmark bookmark() {
    return state.bookmarkAt(position);
  }

  public boolean isSettling() {
    return state.isSettlingAt(position);
  }

  public boolean hasReached(Position other) {
    return !other.isAfter(position);
  }
}
