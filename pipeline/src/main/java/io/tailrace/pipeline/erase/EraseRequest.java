package io.tailrace.pipeline.erase;

import java.nio.file.Path;
import java.util.List;

/**
 * What to erase.
 *
 * @param table the source table, as {@code SCHEMA.TABLE}
 */
public record EraseRequest(String table, Subject subject, boolean dryRun) {
  public sealed interface Subject {}

  /** Rows, by arguments of the form {@code COLUMN=VALUE}. */
  public record Matches(List<String> arguments) implements Subject {}

  /** Rows, by a CSV file whose header names columns. */
  public record MatchFile(Path file) implements Subject {}

  /** All values of some columns. */
  public record Columns(List<String> names) implements Subject {}
}
