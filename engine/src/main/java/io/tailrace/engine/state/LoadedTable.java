package io.tailrace.engine.state;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Modification;
import io.tailrace.core.spi.TableSnapshot;
import java.util.Optional;

/**
 * A version of one of the pipeline's tables.
 *
 * @param position how far it is current: its commit's position, or later if it had no changes since
 * @param modification what has changed its rows since Tailrace's last commit
 */
public record LoadedTable(
    TableSnapshot snapshot,
    TableState state,
    Position position,
    Optional<Modification> modification) {

  /**
   * Takes a version, whoever wrote it. It throws unless the table is one that this pipeline can
   * write.
   */
  public static LoadedTable of(TableSnapshot snapshot, Selected table, String pipeline) {
    TableState state =
        TableState.parse(
            snapshot.state().orElseThrow(() -> foreign(table, "a Delta table of another program")),
            table.destination());
    if (!state.pipeline().equals(pipeline)) {
      throw new TailraceException(
          ErrorCode.FOREIGN_TABLE,
          "The folder %s holds a table of the pipeline %s."
              .formatted(table.destination().folder(), state.pipeline()),
          "If this pipeline was renamed, set its name back to %s. Otherwise give %s another destination_table."
              .formatted(state.pipeline(), table.source()));
    }
    Optional<Modification> modification = snapshot.modification(false);
    if (!snapshot.schema().fields().equals(state.layout().fields())) {
      throw new TailraceException(
          ErrorCode.TABLE_UNSUPPORTED,
          "Another program changed the columns of %s.".formatted(table.destination()),
          modification
              .flatMap(Modification::undo)
              .map(statement -> "Undo that in Spark: " + statement + ";")
              .orElse(
                  "In Spark, find that version with DESCRIBE HISTORY, and RESTORE the one before it."
                      + " Or give the table another destination_table."));
    }
    snapshot.requireWritable();
    return new LoadedTable(snapshot, state, state.position(), modification);
  }

  public static TailraceException foreign(Selected table, String what) {
    return new TailraceException(
        ErrorCode.FOREIGN_TABLE,
        "The folder %s holds %s.".formatted(table.destination().folder(), what),
        "Give %s another destination_table, or move that folder away.".formatted(table.source()));
  }

  public LoadedTable at(Position later) {
    return new LoadedTable(snapshot, state, later, modification);
  }

  /** With its list of files checked too, which reads the log. */
  public LoadedTable audited() {
    return new LoadedTable(
        snapshot, state, position, modification.or(() -> snapshot.modification(true)));
  }

  public LoadedTable excused() {
    return new LoadedTable(snapshot, state, position, Optional.empty());
  }

  /** Whether no change may be applied to it before a snapshot or a repair. */
  public boolean isModified(TableConfiguration configuration) {
    return modification.filter(found -> found.stops(configuration)).isPresent();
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
