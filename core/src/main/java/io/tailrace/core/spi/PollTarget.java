package io.tailrace.core.spi;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.select.Selected;
import java.util.List;
import java.util.Optional;

/**
 * One table's question to the source.
 *
 * @param stored where its Delta table stands; empty before the first snapshot
 * @param drifts rises when a read meets a {@link SchemaDrift}. After any change of it, the source
 *     trusts nothing that it remembers of the table's columns.
 */
public record PollTarget(Selected table, Optional<Bookmark> stored, Goal goal, int drifts) {

  public sealed interface Goal {}

  /** To go on from the stored bookmark. */
  public record Follow() implements Goal {}

  /** To take a new snapshot of a table that could go on. */
  public record Refresh() implements Goal {}

  /**
   * To take a snapshot, because there is nothing to go on from.
   *
   * @param cause what broke the stored table; empty if there is none
   */
  public record Load(Optional<ErrorCode> cause) implements Goal {}

  /** To go on with a job of changes, which has come to that bookmark. */
  public record ResumeChanges(Bookmark job) implements Goal {}

  /**
   * To go on with a snapshot, and to gather the changes after its bookmark.
   *
   * @param read whether all its splits are read
   */
  public record ResumeSnapshot(Bookmark job, List<SourceColumn> splitKey, boolean read)
      implements Goal {}

  /** The bookmark after which the source must still hold every change. */
  public Optional<Bookmark> followed() {
    if (goal instanceof ResumeChanges changes) {
      return Optional.of(changes.job());
    }
    if (goal instanceof ResumeSnapshot snapshot) {
      return Optional.of(snapshot.job());
    }
    return goal instanceof Load ? Optional.empty() : stored;
  }
}
