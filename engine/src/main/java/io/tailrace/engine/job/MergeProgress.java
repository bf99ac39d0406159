package io.tailrace.engine.job;

import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.engine.spill.SortedRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The progress of merging a job's runs into one version of a table. The runs are merged until few
 * overlap, the stored rows that they concern are read, and then all become new files.
 *
 * @param baseVersion -1 if the job creates the table
 * @param properties the configured ones, which decide the names of the columns inside the files
 * @param files empty until all that goes into them is ready
 */
public record MergeProgress(
    long baseVersion,
    Map<String, String> properties,
    MergePasses ofChanges,
    MergePasses ofSnapshot,
    AffectedRows stored,
    MergePasses ofStored,
    Optional<NewFiles> files) {

  /** A file's rows never change, but a commit can delete some of them. */
  private record LiveRows(String path, DataFile.@Nullable DeletionVector deleted) {
    static LiveRows of(DataFile file) {
      return new LiveRows(file.path(), file.deletionVector());
    }
  }

  static MergeProgress start(MergeInputs inputs) {
    return start(inputs, MergePasses.NONE, MergePasses.NONE);
  }

  private static MergeProgress start(
      MergeInputs inputs, MergePasses ofChanges, MergePasses ofSnapshot) {
    MergeBase base = inputs.base();
    AffectedRows stored =
        switch (inputs.scope()) {
          case NONE -> AffectedRows.NONE;
          case REPLACED -> AffectedRows.removing(base.snapshot().orElseThrow().files());
          default -> AffectedRows.NONE.searching(base.snapshot().orElseThrow().files(), inputs);
        };
    return new MergeProgress(
        base.version(),
        base.table().properties(),
        ofChanges,
        ofSnapshot,
        stored,
        MergePasses.NONE,
        Optional.empty());
  }

  /**
   * The same merge for a later version, which another program committed. Only what that commit
   * conflicts with is done again.
   *
   * @param earlier finds the version that the merge was planned for, if the log still has it
   */
  MergeProgress rebased(MergeInputs inputs, LongFunction<Optional<TableSnapshot>> earlier) {
    MergeBase base = inputs.base();
    boolean sameProperties = properties.equals(base.table().properties());
    if (sameProperties && baseVersion == base.version()) {
      return this;
    }
    Optional<TableSnapshot> before =
        sameProperties && baseVersion >= 0 ? earlier.apply(baseVersion) : Optional.empty();
    return before
        .filter(old -> base.snapshot().map(TableSnapshot::schema).equals(Optional.of(old.schema())))
        .flatMap(old -> storedRowsAfter(old, inputs))
        .map(
            rows ->
                new MergeProgress(
                    base.version(), properties, ofChanges, ofSnapshot, rows, ofStored, files))
        .orElseGet(() -> start(inputs, ofChanges, ofSnapshot));
  }

  /** Empty if the other program changed a file that this merge builds on. */
  private Optional<AffectedRows> storedRowsAfter(TableSnapshot before, MergeInputs inputs) {
    if (inputs.scope() == MergeInputs.Scope.NONE) {
      return Optional.of(stored);
    }
    List<DataFile> now = inputs.base().snapshot().orElseThrow().files();
    if (inputs.scope() == MergeInputs.Scope.REPLACED) {
      return Optional.of(AffectedRows.removing(now));
    }
    Set<LiveRows> present = now.stream().map(LiveRows::of).collect(Collectors.toSet());
    if (!stored.files().map(LiveRows::of).allMatch(present::contains)) {
      return Optional.empty();
    }
    Set<LiveRows> known = before.files().stream().map(LiveRows::of).collect(Collectors.toSet());
    return Optional.of(
        stored.searching(
            now.stream().filter(file -> !known.contains(LiveRows.of(file))).toList(), inputs));
  }

  boolean isDone() {
    return stored.pending().isEmpty() && files.filter(all -> all.pending().isEmpty()).isPresent();
  }

  /** Plans each stage as soon as those before it have ended. */
  MergeProgress planned(MergeInputs inputs, TaskLimits limits) {
    TableLayout layout = inputs.layout();
    MergeProgress next =
        withPasses(
            ofChanges.planned(inputs.changes(), layout, limits),
            ofSnapshot.planned(inputs.snapshot(), layout, limits),
            stored.pending().isEmpty()
                ? ofStored.planned(stored.runs(), layout, limits)
                : ofStored);
    return files.isEmpty()
            && next.ofChanges.done()
            && next.ofSnapshot.done()
            && next.ofStored.done()
            && stored.pending().isEmpty()
        ? next.withFiles(NewFiles.plan(next.runs(inputs), stored, layout, limits.limits()))
        : next;
  }

  List<Step<MergeProgress, ?>> steps(MergeInputs inputs, TaskLimits limits) {
    TableLayout layout = inputs.layout();
    String folder = inputs.base().table().stagingFolder();
    List<Step<MergeProgress, ?>> steps = new ArrayList<>();
    for (Step<MergePasses, ?> step : ofChanges.steps(layout, folder, limits)) {
      steps.add(
          step.within(
              MergeProgress::ofChanges,
              (all, part) -> all.withPasses(part, all.ofSnapshot, all.ofStored)));
    }
    for (Step<MergePasses, ?> step : ofSnapshot.steps(layout, folder, limits)) {
      steps.add(
          step.within(
              MergeProgress::ofSnapshot,
              (all, part) -> all.withPasses(all.ofChanges, part, all.ofStored)));
    }
    if (!stored.pending().isEmpty()) {
      if (ofChanges.done()) {
        for (Step<AffectedRows, ?> step :
            stored.steps(inputs, ofChanges.result(inputs.changes()), limits)) {
          steps.add(step.within(MergeProgress::stored, MergeProgress::withStored));
        }
      }
      return steps;
    }
    for (Step<MergePasses, ?> step : ofStored.steps(layout, folder, limits)) {
      steps.add(
          step.within(
              MergeProgress::ofStored,
              (all, part) -> all.withPasses(all.ofChanges, all.ofSnapshot, part)));
    }
    if (files.isPresent()) {
      for (Step<NewFiles, ?> step : files.get().steps(runs(inputs), inputs, limits)) {
        steps.add(step.within(all -> all.files.orElseThrow(), MergeProgress::withFiles));
      }
    }
    return steps;
  }

  MergeProgress withRuns(UnaryOperator<SortedRun> change) {
    return new MergeProgress(
        baseVersion,
        properties,
        ofChanges.withRuns(change),
        ofSnapshot.withRuns(change),
        stored.withRuns(change),
        ofStored.withRuns(change),
        files);
  }

  private List<SortedRun> runs(MergeInputs inputs) {
    return Stream.of(
            ofStored.result(stored.runs()),
            ofSnapshot.result(inputs.snapshot()),
            ofChanges.result(inputs.changes()))
        .flatMap(List::stream)
        .toList();
  }

  /** After a rebase, rows can turn up when the files that needed them are written already. */
  private MergeProgress withStored(AffectedRows rows) {
    return rows.runs().size() == stored.runs().size()
        ? new MergeProgress(baseVersion, properties, ofChanges, ofSnapshot, rows, ofStored, files)
        : new MergeProgress(
            baseVersion,
            properties,
            ofChanges,
            ofSnapshot,
            rows,
            MergePasses.NONE,
            Optional.empty());
  }

  private MergeProgress withPasses(
      MergePasses changes, MergePasses snapshot, MergePasses storedRows) {
    return new MergeProgress(baseVersion, properties, changes, snapshot, stored, storedRows, files);
  }

  private MergeProgress withFiles(NewFiles newFiles) {
    return new MergeProgress(
        baseVersion, properties, ofChanges, ofSnapshot, stored, ofStored, Optional.of(newFiles));
  }
}
