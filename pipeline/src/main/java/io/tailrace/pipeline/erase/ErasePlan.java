package io.tailrace.pipeline.erase;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.select.Selected;
import io.tailrace.engine.state.LoadedTable;
import io.tailrace.engine.table.Table;
import io.tailrace.pipeline.update.Inspection;
import io.tailrace.sqlserver.schema.ColumnChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A request that is checked against the source, and so gives each destination its erasure. */
sealed interface ErasePlan {

  Erasure of(Selected flow, LoadedTable table, ColumnChoice choice);

  /**
   * It throws for a wrong list, for rows that the source has, and for columns that are selected.
   */
  static ErasePlan of(
      EraseRequest.Subject subject, Inspection inspection, Cancellation cancellation) {
    List<TableName> named =
        inspection.tables().stream()
            .map(table -> table.settings().selected().source())
            .distinct()
            .toList();
    if (named.size() > 1) {
      throw EraseErrors.inManyDatabases(named);
    }
    if (subject instanceof EraseRequest.Columns columns) {
      columns.names().forEach(name -> requireUnselected(name, inspection));
      return new OfColumns(columns.names());
    }
    ColumnChoice first = choice(inspection, inspection.tables().get(0));
    MatchList list =
        subject instanceof EraseRequest.MatchFile file
            ? MatchList.ofFile(file.file(), name -> column(first, name).isPresent())
            : MatchList.ofArguments(((EraseRequest.Matches) subject).arguments());
    TableName table = first.table().name();
    List<MatchColumn> columns = new ArrayList<>();
    for (String name : list.columns()) {
      columns.add(
          MatchColumn.of(
              column(first, name).orElseThrow(() -> EraseErrors.columnNotFound(table, name)),
              list,
              columns.size()));
    }
    List<Integer> present =
        inspection
            .source(inspection.tables().get(0))
            .database()
            .lookup(cancellation)
            .present(
                table,
                columns.stream().map(MatchColumn::source).toList(),
                IntStream.range(0, list.entries().size())
                    .mapToObj(entry -> columns.stream().map(column -> column.text(entry)).toList())
                    .toList());
    if (!present.isEmpty()) {
      throw EraseErrors.stillInSource(table, list.places(present));
    }
    return new OfRows(list, columns);
  }

  /** It throws for a table that has failed, or whose source is not described. */
  static ColumnChoice choice(Inspection inspection, Table table) {
    Selected flow = table.settings().selected();
    if (table.failure().isPresent()) {
      throw table.failure().get();
    }
    return new ColumnChoice(
        inspection.description(table).orElseThrow(() -> EraseErrors.notReady(flow)),
        flow.configuration(),
        inspection.source(table).server().caseSensitive());
  }

  record OfRows(MatchList list, List<MatchColumn> columns) implements ErasePlan {
    @Override
    public Erasure of(Selected flow, LoadedTable table, ColumnChoice choice) {
      return new RowErasure(flow, table, list, columns, choice.caseSensitive());
    }
  }

  record OfColumns(List<String> names) implements ErasePlan {
    @Override
    public Erasure of(Selected flow, LoadedTable table, ColumnChoice choice) {
      return ColumnErasure.of(flow, table.state().layout(), names, choice);
    }
  }

  private static void requireUnselected(String name, Inspection inspection) {
    boolean known = false;
    for (Table table : inspection.tables()) {
      ColumnChoice choice = choice(inspection, table);
      if (column(choice, name).filter(column -> choice.exposes(column.name())).isPresent()) {
        throw EraseErrors.stillSelected(table.settings().selected(), name);
      }
      List<StoredColumn> stored =
          table.loaded().map(loaded -> loaded.state().layout().columns()).orElse(List.of());
      known |=
          Stream.concat(choice.knownNames(stored).stream(), stored.stream().map(StoredColumn::name))
              .anyMatch(one -> Names.same(one, name, choice.caseSensitive()));
    }
    if (!known) {
      throw EraseErrors.columnNotFound(
          inspection.tables().get(0).settings().selected().source(), name);
    }
  }

  private static Optional<SourceColumn> column(ColumnChoice choice, String name) {
    return choice.table().columns().stream()
        .filter(column -> Names.same(column.name(), name, choice.caseSensitive()))
        .findFirst();
  }
}
