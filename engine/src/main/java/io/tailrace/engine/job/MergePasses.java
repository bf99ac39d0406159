package io.tailrace.engine.job;

import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.spill.SortedRun;
import io.tailrace.engine.task.MergeRunsTask;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The progress of merging runs of one kind until few of them span any key. Runs of keys that arrive
 * in no order, such as GUIDs, all overlap, and each file to write would otherwise need a block of
 * every one.
 *
 * @param groups those of the latest pass, in the order of their rows' arrival
 */
public record MergePasses(List<Group> groups, boolean done) {
  public static final MergePasses NONE = new MergePasses(List.of(), false);

  /** Neighbouring runs, which become runs that do not overlap. */
  public record Group(List<SortedRun> inputs, List<KeyRange> pending, List<SortedRun> merged) {}

  private record StepKey(RowKind kind, int group, KeyRange keys) {}

  /** The runs that stand for the given ones, once it is done. */
  public List<SortedRun> result(List<SortedRun> given) {
    return groups.isEmpty()
        ? given
        : groups.stream().flatMap(group -> group.merged().stream()).toList();
  }

  /** Between two passes: plans the next, or finds that none is needed. */
  public MergePasses planned(List<SortedRun> given, TableLayout layout, TaskLimits limits) {
    if (done || groups.stream().anyMatch(group -> !group.pending().isEmpty())) {
      return this;
    }
    int width = limits.mergeWidth();
    // Append-only rows have no keys, and their runs are written one after another.
    if (layout.identity().isEmpty() || depth(result(given)) <= width) {
      return new MergePasses(groups, true);
    }
    List<List<SortedRun>> layers =
        groups.isEmpty()
            ? given.stream().map(List::of).toList()
            : groups.stream().map(Group::merged).toList();
    List<Group> pass = new ArrayList<>();
    for (int from = 0; from < layers.size(); from += width) {
      List<SortedRun> inputs =
          layers.subList(from, Math.min(layers.size(), from + width)).stream()
              .flatMap(List::stream)
              .toList();
      List<FileRanges.Span> spans = inputs.stream().flatMap(run -> run.spans().stream()).toList();
      pass.add(
          new Group(
              inputs,
              FileRanges.plan(spans, List.of(), 2 * limits.limits().fileBytes()),
              List.of()));
    }
    return new MergePasses(List.copyOf(pass), false);
  }

  public List<Step<MergePasses, ?>> steps(TableLayout layout, String folder, TaskLimits limits) {
    List<Step<MergePasses, ?>> steps = new ArrayList<>();
    for (int index = 0; index < groups.size(); index++) {
      for (KeyRange keys : groups.get(index).pending()) {
        if (steps.size() == limits.mergeSteps()) {
          return steps;
        }
        steps.add(merge(index, keys, layout, folder));
      }
    }
    return steps;
  }

  MergePasses withRuns(UnaryOperator<SortedRun> change) {
    return new MergePasses(
        Lists.mapped(
            groups,
            g ->
                new Group(
                    Lists.mapped(g.inputs(), change),
                    g.pending(),
                    Lists.mapped(g.merged(), change))),
        done);
  }

  private Step<MergePasses, List<SortedRun>> merge(
      int index, KeyRange keys, TableLayout layout, String folder) {
    List<SortedRun> inputs = groups.get(index).inputs();
    return new Step<>(
        new StepKey(inputs.get(0).kind(), index, keys),
        Lane.COMPUTE,
        new MergeRunsTask(
            inputs.stream().filter(run -> run.mayHold(keys)).toList(), keys, layout, folder),
        (now, merged, took) -> {
          Group group = now.groups.get(index);
          List<KeyRange> pending = Lists.without(group.pending(), keys);
          Group further =
              new Group(
                  pending.isEmpty() ? List.of() : group.inputs(),
                  pending,
                  Lists.plus(group.merged(), merged));
          return new MergePasses(Lists.replaced(now.groups, index, List.of(further)), false);
        });
  }

  /** The most runs that span one key. */
  private static int depth(List<SortedRun> runs) {
    TreeMap<Key, Integer> steps = new TreeMap<>();
    for (SortedRun run : runs) {
      steps.merge(run.keys().first(), 1, Integer::sum);
      steps.merge(run.keys().last().next(), -1, Integer::sum);
    }
    int open = 0;
    int most = 0;
    for (int step : steps.values()) {
      open += step;
      most = Math.max(most, open);
    }
    return most;
  }
}
