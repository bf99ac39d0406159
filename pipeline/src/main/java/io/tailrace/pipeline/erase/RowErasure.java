package io.tailrace.pipeline.erase;

import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.state.LoadedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes out every stored row that has the values of a listed one. */
final class RowErasure implements Erasure {
  private final Selected flow;
  private final TableLayout layout;
  private final MatchList list;
  private final List<StoredMatch> matches;
  private final List<Predicate<DataFile>> filters;
  private final Map<List<String>, Integer> entries = new HashMap<>();
  private final CurrentEntries current;

  RowErasure(
      Selected flow,
      LoadedTable table,
      MatchList list,
      List<MatchColumn> columns,
      boolean caseSensitive) {
    this.flow = flow;
    this.layout = table.state().layout();
    this.list = list;
    this.matches =
        columns.stream()
            .map(column -> StoredMatch.of(column, flow, layout, caseSensitive))
            .toList();
    this.filters = matches.stream().map(match -> match.filter(table.snapshot())).toList();
    this.current = new CurrentEntries(table);
    IntStream.range(0, list.entries().size())
        .forEach(
            entry ->
                entries.putIfAbsent(
                    columns.stream().map(column -> column.folded(column.text(entry))).toList(),
                    entry));
  }

  @Override
  public List<Integer> fields() {
    return matches.stream().flatMap(match -> match.fields().stream()).distinct().toList();
  }

  @Override
  public boolean mayConcern(DataFile file) {
    return filters.stream().allMatch(filter -> filter.test(file));
  }

  @Override
  public boolean concerns(Cells rows, int row) {
    return entryOf(rows, row) != null;
  }

  @Override
  public boolean suspectsHiddenRows() {
    return layout.scdType() == ScdType.SCD_TYPE_1 && !layout.key().containsAll(fields());
  }

  @Override
  public List<Integer> seenFields() {
    return Stream.concat(
            fields().stream(),
            IntStream.range(layout.columns().size(), layout.fields().size()).boxed())
        .toList();
  }

  @Override
  public void see(Cells rows, int row) {
    current.see(Objects.requireNonNull(entryOf(rows, row)), rows, row);
  }

  /** A delete that is still to come carries the row's values, and would store them again. */
  @Override
  public void requireAllowed() {
    if (!current.entries().isEmpty()) {
      throw EraseErrors.deleteNotArrived(flow, list.places(current.entries()));
    }
  }

  /**
   * Only a table that keeps deleted rows can tell: any other has them in earlier versions alone.
   */
  @Override
  public List<String> doubts() {
    List<String> doubts = new ArrayList<>();
    boolean keepsHistory = layout.scdType() != ScdType.SCD_TYPE_1;
    List<Integer> unseen =
        entries.values().stream().filter(entry -> !current.hasSeen(entry)).toList();
    if (!unseen.isEmpty() && (keepsHistory || layout.added().softDeletes())) {
      doubts.add(
          "%s has no row for %s. Unless they were erased before, check their spelling."
              .formatted(flow.destination(), EraseErrors.some(list.places(unseen))));
    }
    if (keepsHistory && layout.hasKey() && !layout.key().containsAll(fields())) {
      doubts.add(
          "%s is searched by columns outside its key %s, so a row's versions with other values in them stay."
              .formatted(flow.destination(), layout.sourceKeyNames()));
    }
    return doubts;
  }

  @Override
  public ColumnBatch applyTo(ColumnBatch rows, IntPredicate concerned) {
    return rows.filter(concerned.negate());
  }

  @Override
  public TableLayout layout() {
    return layout;
  }

  @Override
  public List<String> columnNames() {
    return List.of();
  }

  private @Nullable Integer entryOf(Cells rows, int row) {
    List<String> values = new ArrayList<>();
    for (StoredMatch match : matches) {
      match.folded(rows, row).ifPresent(values::add);
    }
    return entries.get(values);
  }
}
