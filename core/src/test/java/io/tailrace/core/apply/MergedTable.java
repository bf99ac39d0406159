package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.position;
import static io.tailrace.core.apply.Rows.time;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Sorter;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of an id and a value in memory, which keeps what each merge yields for the next. */
final class MergedTable {
  /** What makes the id a key. */
  enum Keyed {
    BY_CAPTURE_INDEX,
    BY_DROPPABLE_INDEX,
    BY_SETTING,
    NOT
  }

  private static final SourceType INT = new SourceType("int", 4, 10, 0);

  private final ScdType mode;
  private final Keyed keyed;
  private SourceType valueType = new SourceType("varchar", 20, 0, 0);
  private StoredColumn.Status valueStatus = StoredColumn.Status.LIVE;
  private Overlap overlap;
  private List<List<Object>> stored = List.of();

  MergedTable(ScdType mode, Keyed keyed) {
    this.mode = mode;
    this.keyed = keyed;
  }

  /** Makes the value a {@code text} column, which old images never carry. */
  MergedTable withTextValue() {
    valueType = new SourceType("text", 16, 0, 0);
    return this;
  }

  void dropValueColumn() {
    valueStatus = StoredColumn.Status.DROPPED;
  }

  /** Merges from now on follow a scan that started at one commit and last read at a later time. */
  MergedTable scanned(int start, int lastRead) {
    return scanned(new Overlap(position(start), time(lastRead), null));
  }

  MergedTable scanned(Overlap scan) {
    overlap = scan;
    return this;
  }

  /** Takes a snapshot at commit 10, which no change overlaps. */
  MergedTable loaded(List<?>... rows) {
    scanned(10, 10).merge(Rows.snapshot(rows));
    overlap = null;
    return this;
  }

  Merge.Counts merge(Rows... given) {
    TableLayout layout = layout();
    List<Merge.Input> inputs = new ArrayList<>();
    for (Rows rows : given) {
      inputs.add(sorted(rows, layout));
    }
    inputs.add(sorted(new Rows(RowKind.STORED, stored), layout));
    boolean withSnapshot = Stream.of(given).anyMatch(rows -> rows.kind() == RowKind.SNAPSHOT);
    List<List<Object>> merged = new ArrayList<>();
    Merge.Counts counts =
        Merge.run(
            new ApplyPlan(new TableName("dbo", "t"), "dbo_t", layout, overlap, withSnapshot),
            new Recording(time(0), position(0).lsn(), true, false),
            inputs,
            batch -> {
              for (int row = 0; row < batch.rowCount(); row++) {
                merged.add(values(batch.withoutLastColumn(), row));
              }
            },
            Optional.empty());
    stored = merged;
    return counts;
  }

  /** The repairs that stand for these rows, each with its number of copies. */
  List<List<Object>> differences(Rows... given) {
    TableLayout layout = layout();
    List<Merge.Input> inputs =
        new ArrayList<>(List.of(sorted(new Rows(RowKind.STORED, stored), layout)));
    Stream.of(given).forEach(rows -> inputs.add(sorted(rows, layout)));
    boolean withSnapshot = Stream.of(given).anyMatch(rows -> rows.kind() == RowKind.SNAPSHOT);
    List<List<Object>> found = new ArrayList<>();
    Merge.differences(
        new ApplyPlan(new TableName("dbo", "t"), "dbo_t", layout, overlap, withSnapshot),
        inputs,
        batch ->
            IntStream.range(0, batch.rowCount()).forEach(row -> found.add(values(batch, row))));
    return found;
  }

  void assertRefuses(ErrorCode code, Rows... given) {
    assertThatThrownBy(() -> merge(given))
        .isInstanceOf(TailraceException.class)
        .extracting(error -> ((TailraceException) error).code())
        .isEqualTo(code);
  }

  /** With the mode's own columns. */
  List<List<Object>> rows() {
    return stored;
  }

  private TableLayout layout() {
    return new TableLayout(
        mode,
        List.of(
            column(1, "id", INT, StoredColumn.Status.LIVE),
            column(2, "value", valueType, valueStatus)),
        keyed == Keyed.NOT ? List.of() : List.of(0),
        keyed == Keyed.BY_CAPTURE_INDEX || keyed == Keyed.BY_DROPPABLE_INDEX,
        keyed == Keyed.BY_CAPTURE_INDEX);
  }

  private static StoredColumn column(
      int id, String name, SourceType type, StoredColumn.Status status) {
    return new StoredColumn(
        name, type.deltaType().orElseThrow(), id, name, type, id, false, status);
  }

  private static Merge.Input sorted(Rows rows, TableLayout layout) {
    List<DataType> types = rows.kind().types(layout);
    ColumnBatch batch = ColumnBatch.empty(types.subList(0, types.size() - 1));
    for (List<Object> row : rows.values()) {
      for (int column = 0; column < row.size(); column++) {
        Values.add(batch.column(column), row.get(column));
      }
    }
    List<ColumnBatch> sorted = new ArrayList<>();
    if (batch.rowCount() > 0) {
      Sorter.sort(List.of(layout.withKeys(batch)), sorted::add);
    }
    return new Merge.Input(rows.kind(), sorted.iterator());
  }

  private static List<Object> values(ColumnBatch batch, int row) {
    return batch.columns().stream().map(column -> Values.get(column, row)).toList();
  }
}
