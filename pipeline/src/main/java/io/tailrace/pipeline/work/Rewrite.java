package io.tailrace.pipeline.work;

import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.schema.Reshape;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.task.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The progress of applying runs to one version of a table: first the stored rows that they concern
 * are lifted, then all are merged into new files. Its fields are stored with staged work.
 */
final class Rewrite {
  /** Small files are searched together, since each may span the keys of the whole batch. */
  private static final long GROUP_ROWS = 100_000;

  /** Append-only files are never rewritten for a change, so they may suit their readers. */
  private static final int APPEND_FILE_FACTOR = 4;

  /** What is applied to what. It follows from the work and the table, so it is not stored. */
  record Inputs(
      ApplyPlan plan,
      String tableFolder,
      String stagingFolder,
      Optional<DeltaSnapshot> table,
      DeltaSchema format,
      Reshape reshape,
      List<Run> snapshot,
      List<Run> changes,
      long earliestChangeMicros) {}

  /** Files to lift in one task: whole, or as far as they hold changed keys. */
  record Group(List<DataFile> files, KeyRange keys, boolean whole) {}

  /** The part of the runs from one index up to another that one task writes. */
  record Piece(KeyRange keys, int fromRun, int toRun) {}

  long baseVersion = -1;

  /** The configured ones, which decide the names of the columns inside the files. */
  Map<String, String> properties = Map.of();

  final List<Group> groups = new ArrayList<>();
  final List<Run> lifted = new ArrayList<>();
  final List<DataFile> removed = new ArrayList<>();
  final List<LiftTask.Hidden> hidden = new ArrayList<>();
  private final Regrouping ofLifted = new Regrouping();
  private final Regrouping ofSnapshot = new Regrouping();
  private final Regrouping ofChanges = new Regrouping();
  private final List<Key> fileEnds = new ArrayList<>();
  private @Nullable List<Piece> pieces;

  /** Whether new files go to staging, where no vacuum finds them while the rest are written. */
  boolean staged;

  final List<DataFile> written = new ArrayList<>();
  Merge.Counts counts = Merge.Counts.NONE;

  /** The rows of the files that were lifted whole for a changed key. */
  long copiedRows;

  static long fileBytes(TableLayout layout, Limits tuning) {
    return tuning.fileBytes() * (layout.identity().isEmpty() ? APPEND_FILE_FACTOR : 1);
  }

  /** Lifts every row of these files. */
  void liftWhole(List<DataFile> files) {
    group(files, file -> KeyRange.ALL, true);
  }

  /** Lifts the rows that the changes concern, from the files that may hold their keys. */
  void liftChanged(DeltaSnapshot table, Inputs inputs) {
    Map<DataFile, KeyRange> candidates = new HashMap<>();
    for (DataFile file : table.files()) {
      KeyRange keys = keysOf(file, table, inputs.plan().layout());
      if (inputs.changes().stream().anyMatch(run -> run.mayHold(keys))) {
        candidates.put(file, keys);
      }
    }
    group(List.copyOf(candidates.keySet()), candidates::get, false);
  }

  boolean isDone() {
    return pieces != null && pieces.isEmpty();
  }

  /** Every list of runs, for staging to move into files. */
  List<List<Run>> runLists() {
    List<List<Run>> lists = new ArrayList<>(List.of(lifted));
    List.of(ofLifted, ofSnapshot, ofChanges).forEach(runs -> lists.addAll(runs.runLists()));
    return lists;
  }

  List<Step<?>> steps(Inputs inputs, Allowance allowance) {
    TableLayout layout = inputs.plan().layout();
    String folder = inputs.stagingFolder();
    List<Step<?>> regrouping =
        new ArrayList<>(ofChanges.steps(inputs.changes(), layout, folder, allowance));
    regrouping.addAll(ofSnapshot.steps(inputs.snapshot(), layout, folder, allowance));
    if (groups.isEmpty()) {
      regrouping.addAll(ofLifted.steps(lifted, layout, folder, allowance));
    }
    if (!regrouping.isEmpty()) {
      return regrouping;
    }
    if (!groups.isEmpty()) {
      return groups.stream()
          .limit(allowance.applySteps())
          .<Step<?>>map(group -> lift(group, inputs, allowance.tuning()))
          .toList();
    }
    List<Run> runs = new ArrayList<>(ofLifted.result(lifted));
    runs.addAll(ofSnapshot.result(inputs.snapshot()));
    runs.addAll(ofChanges.result(inputs.changes()));
    if (pieces == null) {
      pieces = new ArrayList<>(plan(runs, layout, allowance.tuning()));
      staged = pieces.size() > 1;
    }
    List<Piece> pending = pieces;
    return pending.stream()
        .limit(allowance.applySteps())
        .<Step<?>>map(piece -> write(piece, pending, runs, inputs))
        .toList();
  }

  private void group(List<DataFile> files, Function<DataFile, KeyRange> keysOf, boolean whole) {
    List<DataFile> bySize = new ArrayList<>(files);
    bySize.sort(Comparator.comparingLong(DataFile::rowCount).thenComparing(DataFile::path));
    for (int from = 0; from < bySize.size(); ) {
      int to = from + 1;
      long rows = bySize.get(from).rowCount();
      while (to < bySize.size() && rows + bySize.get(to).rowCount() <= GROUP_ROWS) {
        rows += bySize.get(to++).rowCount();
      }
      List<DataFile> members = List.copyOf(bySize.subList(from, to));
      List<KeyRange> ranges = members.stream().map(keysOf).toList();
      KeyRange keys =
          new KeyRange(
              Collections.min(ranges.stream().map(KeyRange::first).toList()),
              Collections.max(ranges.stream().map(KeyRange::last).toList()));
      groups.add(new Group(members, keys, whole));
      from = to;
    }
  }

  private Step<?> lift(Group group, Inputs inputs, Limits tuning) {
    DeltaSnapshot table = inputs.table().orElseThrow();
    List<Run> changes =
        group.whole()
            ? List.of()
            : ofChanges.result(inputs.changes()).stream()
                .filter(run -> run.mayHold(group.keys()))
                .toList();
    return new Step<>(
        new LiftTask(
            inputs.plan(),
            inputs.tableFolder(),
            table.schema(),
            inputs.reshape(),
            group.files(),
            group.keys(),
            changes,
            inputs.earliestChangeMicros(),
            inputs.format().deletionVectors(),
            inputs.stagingFolder()),
        (result, took) -> {
          groups.remove(group);
          removed.addAll(result.whole());
          hidden.addAll(result.inPart());
          lifted.addAll(result.runs());
          if (!group.whole()) {
            copiedRows += result.whole().stream().mapToLong(DataFile::liveRowCount).sum();
          }
          long liftedBytes = result.runs().stream().mapToLong(Run::sizeBytes).sum();
          // Small files set no bounds, so that they merge with their neighbours.
          if (!group.whole() && 4 * liftedBytes >= tuning.fileBytes() * result.whole().size()) {
            result
                .whole()
                .forEach(file -> fileEnds.add(keysOf(file, table, inputs.plan().layout()).last()));
          }
        });
  }

  private List<Piece> plan(List<Run> runs, TableLayout layout, Limits tuning) {
    long fileBytes = fileBytes(layout, tuning);
    if (runs.isEmpty()) {
      return List.of();
    }
    if (layout.identity().isEmpty()) {
      return inLogOrder(runs, fileBytes);
    }
    // An update's change rows and the stored row make one new row, so changes count for less.
    boolean replacing = !lifted.isEmpty() && layout.scdType() == ScdType.SCD_TYPE_1;
    List<FileRanges.Span> spans = new ArrayList<>();
    for (Run run : runs) {
      int divisor = replacing && run.kind() == RowKind.CHANGE ? 4 : 1;
      run.spans()
          .forEach(span -> spans.add(new FileRanges.Span(span.keys(), span.sizeBytes() / divisor)));
    }
    return FileRanges.plan(spans, fileEnds, fileBytes).stream()
        .map(keys -> new Piece(keys, 0, runs.size()))
        .toList();
  }

  private static List<Piece> inLogOrder(List<Run> runs, long fileBytes) {
    List<Piece> pieces = new ArrayList<>();
    long sizeBytes = 0;
    for (int from = 0, to = 1; to <= runs.size(); to++) {
      sizeBytes += runs.get(to - 1).sizeBytes();
      if (2 * sizeBytes >= fileBytes || to == runs.size()) {
        pieces.add(new Piece(KeyRange.ALL, from, to));
        from = to;
        sizeBytes = 0;
      }
    }
    return pieces;
  }

  private Step<?> write(Piece piece, List<Piece> pending, List<Run> runs, Inputs inputs) {
    return new Step<>(
        new WriteTask(
            inputs.plan(),
            inputs.format(),
            staged ? inputs.stagingFolder() : inputs.tableFolder(),
            runs.subList(piece.fromRun(), piece.toRun()).stream()
                .filter(run -> run.mayHold(piece.keys()))
                .toList(),
            piece.keys()),
        (result, took) -> {
          pending.remove(piece);
          written.addAll(result.files());
          counts = counts.plus(result.counts());
        });
  }

  private static KeyRange keysOf(DataFile file, DeltaSnapshot table, TableLayout layout) {
    return table.keyRange(file, layout.keyFingerprint(), layout.keyNames()).orElse(KeyRange.ALL);
  }
}
