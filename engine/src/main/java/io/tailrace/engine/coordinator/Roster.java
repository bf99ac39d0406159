package io.tailrace.engine.coordinator;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.BracketedNames;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.TableName;
import io.tailrace.core.select.KnownFlow;
import io.tailrace.core.select.Selected;
import io.tailrace.core.select.Selection;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.engine.job.Job;
import io.tailrace.engine.job.JobTable;
import io.tailrace.engine.staging.StagingStore;
import io.tailrace.engine.state.LoadedTable;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.store.LoadStateTask;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The tables of an update, kept in step with those that the source lists. */
final class Roster {
  private final Setup setup;
  private final Scope scope;
  private final LoadStateTask.Loaded stored;
  private final Function<TableSettings, TableDriver> open;
  private final Map<Destination, PipelineState.Entry> entries = new HashMap<>();
  private final List<TableDriver> drivers = new ArrayList<>();
  private SourceCatalog catalog;

  /** It throws if the scope names a table that the pipeline does not select. */
  Roster(
      Setup setup,
      Scope scope,
      SourceCatalog catalog,
      LoadStateTask.Loaded stored,
      Function<TableSettings, TableDriver> open) {
    this.setup = setup;
    this.scope = scope;
    this.catalog = catalog;
    this.stored = stored;
    this.open = open;
    stored.state().tables().forEach(entry -> entries.put(entry.destination(), entry));
    List<Selected> selected = select();
    requireKnown(scope.tables(), selected);
    requireKnown(scope.refreshTables(), selected.stream().filter(this::isRequested).toList());
    add(selected);
  }

  List<TableDriver> drivers() {
    return drivers;
  }

  List<Table> tables() {
    return drivers.stream().map(TableDriver::table).toList();
  }

  SourceCatalog catalog() {
    return catalog;
  }

  /** Takes a new list of the source's tables, in which one may join the pipeline. */
  void see(SourceCatalog changed) {
    catalog = changed;
    List<Selected> selected = select();
    if (setup.deadline().isContinuous()) {
      // No later update would find that the reason for a refusal has gone.
      Set<Selected> refused =
          selected.stream()
              .filter(one -> one.refusal().isPresent())
              .map(Roster::withoutRefusal)
              .collect(Collectors.toSet());
      drivers.removeIf(
          driver ->
              selected(driver).refusal().isPresent()
                  && !refused.contains(withoutRefusal(selected(driver))));
    }
    add(selected);
  }

  /** The staging folders of tables that have left the pipeline. */
  Set<String> abandonedStaging() {
    Set<String> abandoned = new TreeSet<>(stored.stagingFolders());
    tables().forEach(table -> abandoned.remove(table.settings().table().stagingFolder()));
    return abandoned;
  }

  private List<Selected> select() {
    List<KnownFlow> known = new ArrayList<>();
    for (PipelineState.Entry entry : stored.state().tables()) {
      known.add(new KnownFlow(entry.destination(), entry.source(), entry.sourceObjectId()));
    }
    for (Table table : tables()) {
      table
          .job()
          .map(Job::target)
          .or(() -> table.loaded().map(LoadedTable::state))
          .ifPresent(
              state ->
                  known.add(
                      new KnownFlow(
                          table.destination(),
                          table.settings().selected().source(),
                          state.origin().tableId())));
    }
    return new Selection(catalog.database(), catalog.caseSensitive(), catalog.tables(), known)
        .resolve(setup.pipeline().objects());
  }

  private void add(List<Selected> selected) {
    Set<Selected> present =
        drivers.stream()
            .map(driver -> withoutRefusal(selected(driver)))
            .collect(Collectors.toSet());
    selected.stream()
        .filter(one -> !present.contains(withoutRefusal(one)))
        .forEach(one -> drivers.add(open.apply(settings(one))));
  }

  private TableSettings settings(Selected table) {
    PipelineSpec pipeline = setup.pipeline();
    String staging = StagingStore.folder(pipeline, table.destination());
    return new TableSettings(
        new JobTable(table, pipeline.name(), staging),
        !isRequested(table),
        isRequested(table) && (scope.refreshAll() || names(scope.refreshTables(), table)),
        Optional.ofNullable(entries.get(table.destination())),
        stored.stagingFolders().contains(staging),
        setup.dispatcher().context().tables().emptySchema(),
        pipeline.fullRefreshWindow(),
        Optional.of(setup.deadline().closure().maxRuntime())
            .filter(unused -> setup.deadline().isContinuous()));
  }

  private boolean isRequested(Selected table) {
    return scope.tables().isEmpty() || names(scope.tables(), table);
  }

  private void requireKnown(List<String> names, List<Selected> selected) {
    for (String name : names) {
      if (selected.stream().noneMatch(table -> names(List.of(name), table))) {
        throw new TailraceException(
            ErrorCode.INVALID_USAGE,
            "%s is no source table of this update.".formatted(name),
            "Name one as SCHEMA.TABLE, such as %s."
                .formatted(
                    selected.stream()
                        .map(table -> table.source().toString())
                        .distinct()
                        .limit(5)
                        .collect(Collectors.joining(", "))));
      }
    }
  }

  /** A table that was renamed answers to both its names, since messages give either. */
  private boolean names(List<String> typed, Selected table) {
    PipelineState.Entry entry = entries.get(table.destination());
    return !typed.isEmpty()
        && (names(typed, table.source())
            || (entry != null
                && catalog.tables().stream()
                    .anyMatch(
                        now ->
                            now.objectId() == entry.sourceObjectId() && names(typed, now.name()))));
  }

  private boolean names(List<String> typed, TableName table) {
    return typed.stream()
        .map(name -> String.join(".", BracketedNames.parts(name.strip())))
        .anyMatch(name -> Names.same(name, table.toString(), catalog.caseSensitive()));
  }

  private static Selected selected(TableDriver driver) {
    return driver.table().settings().selected();
  }

  private static Selected withoutRefusal(Selected table) {
    return new Selected(
        table.source(), table.destination(), table.configuration(), Optional.empty());
  }
}
