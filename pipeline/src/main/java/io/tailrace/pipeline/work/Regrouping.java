package io.tailrace.pipeline.work;

import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.pipeline.run.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The progress of merging runs of one kind until few of them span any key. Runs of keys that arrive
 * in no order, such as GUIDs, all overlap, and each file to write would otherwise need a block of
 * every one. Its fields are stored with staged work.
 */
final class Regrouping {
  /** Neighbouring runs, which become runs that do not overlap. */
  private static final class Group {
    final List<Run> inputs = new ArrayList<>();
    final List<KeyRange> pending = new ArrayList<>();
    final List<Run> merged = new ArrayList<>();
  }

  /** Those of the latest pass, in the order of their rows' arrival. */
  private final List<Group> groups = new ArrayList<>();

  private boolean done;

  /** The runs that stand for the given ones, once there are no steps left. */
  List<Run> result(List<Run> given) {
    return groups.isEmpty()
        ? given
        : groups.stream().flatMap(group -> group.merged.stream()).toList();
  }

  List<Step<?>> steps(List<Run> given, TableLayout layout, String folder, Allowance allowance) {
    if (!done && groups.stream().allMatch(group -> group.pending.isEmpty())) {
      // Append-only rows have no keys, and their runs are written one after another.
      done = layout.identity().isEmpty() || depth(result(given)) <= allowance.mergeWidth();
      if (!done) {
        planPass(given, allowance);
      }
    }
    return groups.stream()
        .flatMap(
            group ->
                group.pending.stream().<Step<?>>map(keys -> merge(group, keys, layout, folder)))
        .limit(allowance.applySteps())
        .toList();
  }

  /** Every list of runs, for staging to move into files. */
  List<List<Run>> runLists() {
    return groups.stream().flatMap(group -> Stream.of(group.inputs, group.merged)).toList();
  }

  private void planPass(List<Run> given, Allowance allowance) {
    List<List<Run>> layers =
        groups.isEmpty()
            ? given.stream().map(List::of).toList()
            : groups.stream().map(group -> group.merged).toList();
    groups.clear();
    int width = allowance.mergeWidth();
    for (int from = 0; from < layers.size(); from += width) {
      Group group = new Group();
      layers.subList(from, Math.min(layers.size(), from + width)).forEach(group.inputs::addAll);
      List<FileRanges.Span> spans =
          group.inputs.stream().flatMap(run -> run.spans().stream()).toList();
      group.pending.addAll(FileRanges.plan(spans, List.of(), 2 * allowance.tuning().fileBytes()));
      groups.add(group);
    }
  }

  private static Step<?> merge(Group group, KeyRange keys, TableLayout layout, String folder) {
    List<Run> runs = group.inputs.stream().filter(run -> run.mayHold(keys)).toList();
    return new Step<>(
        new MergeTask(runs, keys, layout, folder),
        (result, took) -> {
          group.pending.remove(keys);
          group.merged.addAll(result.runs());
          if (group.pending.isEmpty()) {
            group.inputs.clear();
          }
        });
  }

  /** The most runs that span one key. */
  private static int depth(List<Run> runs) {
    TreeMap<Key, Integer> steps = new TreeMap<>();
    for (Run run : runs) {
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
