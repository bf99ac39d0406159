package io.tailrace.engine.job;

import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.spill.SortedRun;
import io.tailrace.engine.task.FindDifferencesTask;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The progress of finding which rows a job really changes. Only those are then merged, so a file
 * whose rows are all right stays.
 *
 * @param pending the key ranges that are not compared yet; empty until the stored rows are read
 * @param unreadable the table's files that are lost or damaged, whose rows count as missing
 */
public record Differences(
    Optional<List<KeyRange>> pending, List<SortedRun> runs, List<DataFile> unreadable) {
  static final Differences UNPLANNED = new Differences(Optional.empty(), List.of(), List.of());

  static Differences plan(
      List<SortedRun> compared, AffectedRows stored, MergeInputs inputs, Limits limits) {
    List<FileRanges.Span> spans = compared.stream().flatMap(run -> run.spans().stream()).toList();
    Set<DataFile> read = new HashSet<>(stored.removed());
    return new Differences(
        Optional.of(FileRanges.plan(spans, List.of(), 2 * limits.fileBytes())),
        List.of(),
        inputs.scope() == MergeInputs.Scope.ALL
            ? inputs.base().snapshot().orElseThrow().files().stream()
                .filter(file -> !read.contains(file))
                .toList()
            : List.of());
  }

  boolean isDone() {
    return pending.filter(List::isEmpty).isPresent();
  }

  /**
   * Whether those that were found in one version are those of a later one too. It reads the log.
   */
  boolean carryOver(TableSnapshot before, TableSnapshot now) {
    return isDone()
        && unreadable.isEmpty()
        && before.modification(true).isEmpty()
        && now.modification(true).isEmpty();
  }

  Differences withRuns(UnaryOperator<SortedRun> change) {
    return new Differences(pending, Lists.mapped(runs, change), unreadable);
  }

  List<Step<Differences, ?>> steps(
      List<SortedRun> compared, MergeInputs inputs, TaskLimits limits) {
    return pending.orElse(List.of()).stream()
        .limit(limits.mergeSteps())
        .<Step<Differences, ?>>map(keys -> compare(keys, compared, inputs, limits.limits()))
        .toList();
  }

  private static Step<Differences, List<SortedRun>> compare(
      KeyRange keys, List<SortedRun> all, MergeInputs inputs, Limits limits) {
    List<SortedRun> compared = all.stream().filter(run -> run.mayHold(keys)).toList();
    return new Step<>(
        keys,
        limits.laneFor(compared.stream().mapToLong(SortedRun::sizeBytes).sum()),
        new FindDifferencesTask(
            inputs.plan(), compared, keys, inputs.base().table().stagingFolder()),
        (now, found, took) ->
            new Differences(
                now.pending.map(rest -> Lists.without(rest, keys)),
                Lists.plus(now.runs, found),
                now.unreadable));
  }
}
