package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An append-only table as a reader replays it: its last snapshot, and the changes after that. */
final class LoggedRows implements LakeRows {
  /** The place of a snapshot's rows. An empty snapshot leaves none, and so no time. */
  private record Start(String lsn, long micros) {}

  private final VerifyTarget subject;
  private final Scratch scratch;
  private final int width;
  private final List<String> names;
  private final SortedRuns snapshot;
  private final SortedRuns changes;

  LoggedRows(VerifyTarget subject, Scratch scratch, String folder) {
    this.subject = subject;
    this.scratch = scratch;
    this.width = subject.compared().columns().size();
    this.names = subject.stored().layout().fields().stream().map(Field::name).toList();
    this.snapshot = new SortedRuns(scratch, RowKind.STORED, subject.compared(), folder);
    this.changes =
        new SortedRuns(scratch, RowKind.SNAPSHOT, inLogOrder(subject.compared()), folder);
    Start start = lastSnapshot();
    Map<RowKind, List<SortedRun>> runs =
        scratch.runsOfEach(subject.loaded().snapshot().files(), file -> sort(file, start)).stream()
            .flatMap(List::stream)
            .collect(Collectors.groupingBy(SortedRun::kind));
    snapshot.addInAnyOrder(runs.getOrDefault(RowKind.STORED, List.of()));
    changes.addInAnyOrder(runs.getOrDefault(RowKind.SNAPSHOT, List.of()));
  }

  @Override
  public List<Merge.Input> inputs() {
    List<Merge.Input> inputs = new ArrayList<>(snapshot.inputs(RowKind.STORED));
    Iterator<ColumnBatch> sorted = changes.all();
    inputs.add(
        new Merge.Input(
            RowKind.CHANGE,
            new Iterator<>() {
              @Override
              public boolean hasNext() {
                return sorted.hasNext();
              }

              @Override
              public ColumnBatch next() {
                return subject.compared().withKeys(sorted.next().withoutLastColumn());
              }
            }));
    return inputs;
  }

  /**
   * The data files are in no order. So a change's place in the log counts as further columns, which
   * follow the key. Without a key the copies are only counted, and any order will do.
   */
  private static TableLayout inLogOrder(TableLayout layout) {
    int width = layout.columns().size();
    List<StoredColumn> columns = new ArrayList<>(layout.columns());
    SourceType unused = columns.get(0).sourceType();
    for (DataType type : Changes.types(List.of())) {
      columns.add(new StoredColumn("", type, 0, "", unused, 0, false, StoredColumn.Status.RETIRED));
    }
    List<Integer> key = new ArrayList<>(layout.key());
    if (layout.hasKey()) {
      Stream.of(Changes.COMMIT_LSN, Changes.COMMAND_ID, Changes.SEQUENCE, Changes.OPERATION)
          .forEach(column -> key.add(width + column));
    }
    return new TableLayout(ScdType.SCD_TYPE_1, columns, key, false, false);
  }

  /**
   * The first from the head at which the last load began. A restore can leave later, older ones.
   */
  private Start lastSnapshot() {
    String loadedAfter = subject.stored().loadedAfter().toString();
    TreeMap<String, Long> snapshots = new TreeMap<>();
    for (DataFile file : subject.loaded().snapshot().files()) {
      subject.read(
          scratch,
          file,
          List.of(place("_operation"), place("_start_lsn"), place("_commit_ts")),
          batch -> {
            for (int row = 0; row < batch.rowCount(); row++) {
              if (batch.column(0).getLong(row) == Changes.SNAPSHOT) {
                snapshots.merge(
                    Values.string(batch.column(1), row), batch.column(2).getLong(row), Math::max);
              }
            }
          });
    }
    Map.Entry<String, Long> last = snapshots.ceilingEntry(loadedAfter);
    return last == null
        ? new Start(loadedAfter, Long.MIN_VALUE)
        : new Start(last.getKey(), last.getValue());
  }

  private List<SortedRun> sort(DataFile file, Start start) {
    try (RunWriter snapshotRows = snapshot.writer();
        RunWriter changeRows = changes.writer()) {
      byte[] from = start.lsn().getBytes(StandardCharsets.UTF_8);
      byte[] through = subject.position().lsn().toString().getBytes(StandardCharsets.UTF_8);
      subject.read(
          scratch,
          file,
          IntStream.range(0, names.size()).boxed().toList(),
          batch -> {
            Vector operation = batch.column(place("_operation"));
            Vector lsn = batch.column(place("_start_lsn"));
            Vector time = batch.column(place("_commit_ts"));
            snapshotRows.accept(
                new ColumnBatch(batch.columns().subList(0, width))
                    .filter(
                        row ->
                            operation.getLong(row) == Changes.SNAPSHOT
                                && lsn.compareBytes(row, from) == 0
                                && time.getLong(row) == start.micros()));
            changeRows.accept(
                asChanges(
                    batch.filter(
                        row ->
                            operation.getLong(row) != Changes.SNAPSHOT
                                && lsn.compareBytes(row, from) > 0
                                && lsn.compareBytes(row, through) <= 0
                                && time.getLong(row) >= start.micros())));
          });
      return Stream.concat(snapshotRows.finish().stream(), changeRows.finish().stream()).toList();
    }
  }

  /** With the columns of {@link Changes}, in its order. */
  private ColumnBatch asChanges(ColumnBatch logged) {
    return new ColumnBatch(logged.columns().subList(0, width))
        .with(logged.column(place("_operation")))
        .with(lsnBytes(logged.column(place("_start_lsn"))))
        .with(logged.column(place("_commit_ts")))
        .with(lsnBytes(logged.column(place("_seqval"))))
        .with(logged.column(place("_command_id")));
  }

  private static Vector lsnBytes(Vector texts) {
    Vector bytes = new Vector(DataType.BINARY, texts.size());
    for (int row = 0; row < texts.size(); row++) {
      bytes.addBytes(Lsn.parse(Values.string(texts, row)).toBytes());
    }
    return bytes;
  }

  private int place(String column) {
    return names.indexOf(column);
  }
}
