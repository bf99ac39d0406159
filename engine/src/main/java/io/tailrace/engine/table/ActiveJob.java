package io.tailrace.engine.table;

import io.tailrace.engine.job.Job;
import io.tailrace.engine.staging.StagingStore;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * A job, and what this update alone knows of it.
 *
 * @param afterwards what the table will know of its source once the job is committed
 * @param startedAt in ticks
 * @param conflicts how often another writer has taken its commit's version
 */
public record ActiveJob(
    Job job,
    TableMachine.Check afterwards,
    Duration startedAt,
    Duration readTime,
    Duration mergeTime,
    int conflicts,
    Staging staging) {

  /**
   * How far the job is durable.
   *
   * @param at when it began or was last staged, in ticks
   * @param behind whether it has changed since the last staging began
   * @param urgent whether it is about to be left, so that any change is worth staging
   * @param due the job as it is being staged
   * @param durable the files that are synced
   * @param used whether its folder may hold a record
   */
  public record Staging(
      Duration at,
      boolean behind,
      boolean urgent,
      Optional<Job> due,
      Set<String> durable,
      boolean used) {}

  static ActiveJob of(Job job, TableMachine.Check afterwards, boolean staged, Moment moment) {
    Staging staging = new Staging(moment.ticks(), false, false, Optional.empty(), Set.of(), staged);
    return new ActiveJob(job, afterwards, moment.ticks(), Duration.ZERO, Duration.ZERO, 0, staging);
  }

  /** With a change that is not worth staging for its own sake. */
  ActiveJob with(Job planned) {
    return new ActiveJob(planned, afterwards, startedAt, readTime, mergeTime, conflicts, staging);
  }

  /** With work done that a crash would lose. */
  ActiveJob advanced(Job further, Duration took) {
    boolean merging = job.merge().isPresent();
    return new ActiveJob(
        further,
        afterwards,
        startedAt,
        merging ? readTime : readTime.plus(took),
        merging ? mergeTime.plus(took) : mergeTime,
        conflicts,
        new Staging(staging.at, true, staging.urgent, staging.due, staging.durable, staging.used));
  }

  ActiveJob conflicted() {
    return new ActiveJob(job, afterwards, startedAt, readTime, mergeTime, conflicts + 1, staging);
  }

  /** Starts a staging, if the work since the last is worth one. */
  ActiveJob stagedIfDue(Moment moment) {
    boolean aboutToCommit = job.isMerged() && job.stagedFiles().isEmpty();
    boolean worthIt =
        !aboutToCommit
            && moment.ticks().minus(staging.at).compareTo(moment.limits().limits().stageAfter())
                >= 0;
    return staging.behind && staging.due.isEmpty() && (staging.urgent || worthIt)
        ? withStaging(
            new Staging(staging.at, false, staging.urgent, Optional.of(job), staging.durable, true))
        : this;
  }

  /** Starts the staging of all that is done, since the job is about to be left. */
  ActiveJob left(Moment moment) {
    return withStaging(
            new Staging(
                staging.at, staging.behind, true, staging.due, staging.durable, staging.used))
        .stagedIfDue(moment);
  }

  ActiveJob staged(StagingStore.Saved saved, Moment moment) {
    return with(job.withRuns(run -> saved.spilled().getOrDefault(run, run)))
        .withStaging(
            new Staging(
                moment.ticks(),
                staging.behind,
                staging.urgent,
                Optional.empty(),
                saved.durable(),
                true))
        .stagedIfDue(moment);
  }

  /** Whether it has put anything into its staging folder. */
  boolean hasFiles() {
    return staging.used
        || conflicts > 0
        || job.compares()
        || !job.stagedFiles().isEmpty()
        || job.runs().stream().anyMatch(run -> run.path() != null);
  }

  private ActiveJob withStaging(Staging next) {
    return new ActiveJob(job, afterwards, startedAt, readTime, mergeTime, conflicts, next);
  }
}
