package io.tailrace.pipeline.update;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What starts an update, and what it is asked to do.
 *
 * @param tables the source tables to update, as {@code SCHEMA.TABLE}; empty for all
 * @param refreshAll whether every table of this update gets a full refresh
 * @param refreshTables the source tables that get one, as {@code SCHEMA.TABLE}
 * @param maxRuntime in place of the pipeline's own
 * @param continuous whether to go on after catching up
 */
public record UpdateRequest(
    Cause cause,
    List<String> tables,
    boolean refreshAll,
    List<String> refreshTables,
    Optional<Duration> maxRuntime,
    boolean continuous) {
  public enum Cause {
    USER_ACTION,
    API_CALL,
    JOB_TASK,
    SCHEMA_CHANGE,
    RETRY_ON_FAILURE
  }

  public static UpdateRequest of(Cause cause) {
    return new UpdateRequest(cause, List.of(), false, List.of(), Optional.empty(), false);
  }

  /** The update of some source tables that a command runs before its own work. */
  public static UpdateRequest ofTables(List<String> tables) {
    return new UpdateRequest(Cause.USER_ACTION, tables, false, List.of(), Optional.empty(), false);
  }
}
