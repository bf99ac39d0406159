package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.HistoryRule;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The live rows of a type 1 table, or the open versions of a type 2 table, sorted by key. */
final class CurrentRows implements LakeRows {
  private final SortedRuns rows;

  CurrentRows(VerifyTarget subject, Scratch scratch, String folder) {
    rows = new SortedRuns(scratch, RowKind.STORED, subject.compared(), folder);
    int width = subject.compared().columns().size();
    boolean history = subject.mode() == ScdType.SCD_TYPE_2;
    List<Integer> columns = new ArrayList<>(IntStream.range(0, width).boxed().toList());
    if (history) {
      columns.add(width + HistoryRule.END_AT);
    }
    int deleted = subject.stored().layout().ownFields().indexOf(TableLayout.DELETED);
    if (deleted >= 0) {
      columns.add(width + deleted);
    }
    List<List<SortedRun>> runs =
        scratch.runsOfEach(
            subject.loaded().snapshot().files(),
            file -> {
              try (RunWriter writer = rows.writer()) {
                subject.read(
                    scratch,
                    file,
                    columns,
                    batch -> {
                      ColumnBatch values = new ColumnBatch(batch.columns().subList(0, width));
                      Vector mark = batch.column(width);
                      writer.accept(
                          history
                              ? values.filter(mark::isNull)
                              : deleted >= 0
                                  ? values.filter(row -> mark.getLong(row) == 0)
                                  : values);
                    });
                return writer.finish();
              }
            });
    rows.addInAnyOrder(runs.stream().flatMap(List::stream).toList());
  }

  @Override
  public List<Merge.Input> inputs() {
    return rows.inputs(RowKind.STORED);
  }
}
