package io.tailrace.pipeline.update;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.seam.Cancellation;
import io.tailrace.core.seam.Storage;
import io.tailrace.core.select.KnownFlow;
import io.tailrace.core.select.Selected;
import io.tailrace.core.select.Selection;
import io.tailrace.delta.DataFileWriter;
import io.tailrace.delta.DeltaTable;
import io.tailrace.pipeline.file.BracketedNames;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.pipeline.work.Staging;
import io.tailrace.pipeline.work.Work;
import io.tailrace.sqlserver.Catalog;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceChanged;
import io.tailrace.sqlserver.SourceErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** The flows of one update: which they are, how each starts, and how each fails alone. */
final class Flows {
  /** A source that differs from its catalog this often in a row will not settle by asking again. */
  private static final int MOST_SURPRISES = 3;

  private final Context context;
  private final UpdateRequest request;
  private final PipelineState saved;
  private final List<Flow> flows = new ArrayList<>();
  private Catalog.Listing listing;

  /** Whether this update has created or dropped an instance since the last poll. */
  private boolean listingStale;

  Flows(Context context, UpdateRequest request, PipelineState saved) {
    this.context = context;
    this.request = request;
    this.saved = saved;
    this.listing = context.askCatalog(Catalog::list);
  }

  List<Flow> all() {
    return flows;
  }

  List<Flow> active() {
    return flows.stream().filter(Flow::isActive).toList();
  }

  List<CaptureInstance> instances() {
    return listing.instances();
  }

  Binding.Choice choice() {
    return new Binding.Choice(listing.instances(), listing.tables(), context);
  }

  /** Opens the flows that the pipeline selects, and takes up their staged work. */
  void open() {
    List<Selected> selected = select();
    requireKnown(request.tables(), selected);
    requireKnown(request.refreshTables(), selected.stream().filter(this::isRequested).toList());
    for (Flow flow : add(selected)) {
      flow.refreshRequested |=
          !flow.skipped
              && flow.stored.isPresent()
              && (request.refreshAll() || names(request.refreshTables(), flow.source()));
    }
  }

  /** Takes a poll's list of instances. A new one may belong to a table that joins the pipeline. */
  void see(List<CaptureInstance> instances) {
    listingStale = false;
    boolean same = outline(instances).equals(outline(listing.instances()));
    // The poll's own list is kept: it was taken after the changes were counted.
    listing =
        new Catalog.Listing(
            same ? listing.tables() : context.askCatalog(Catalog::list).tables(), instances);
    if (!same) {
      add(select());
    }
  }

  void instancesChanged() {
    listingStale = true;
  }

  boolean listingIsStale() {
    return listingStale;
  }

  /** Runs one flow's part of a step. What goes wrong in it touches no other flow. */
  void guard(Flow flow, Runnable part) {
    try {
      if (flow.failure.isEmpty()) {
        part.run();
      }
    } catch (RuntimeException failure) {
      fault(flow, failure);
    }
  }

  void fault(Flow flow, RuntimeException failure) {
    if (failure instanceof Cancellation.Cancelled || SourceErrors.concernsAllTables(failure)) {
      throw failure;
    }
    flow.polled = Optional.empty();
    if (failure instanceof SourceChanged surprise) {
      // The next review reads the catalog again, and keeps the work only if it still fits.
      flow.description = Optional.empty();
      if (++flow.catalogSurprises > MOST_SURPRISES) {
        fail(flow, FlowErrors.keepsChanging(flow, surprise));
      }
      return;
    }
    TailraceException error = TailraceException.of(failure);
    boolean spoilsWork =
        error.code().curedByFullRefresh()
            || error.code() == ErrorCode.KEY_NOT_UNIQUE
            || error.code() == ErrorCode.STATE_DAMAGED;
    if (spoilsWork) {
      discardWork(flow);
    }
    if (spoilsWork && flow.stored.isPresent() && flow.broken.isEmpty() && mayRefresh(flow, error)) {
      flow.broken = Optional.of(error);
      flow.binding = Optional.empty();
      context
          .events()
          .warn(flow, error.code().name(), error.problem() + " A full refresh replaces its rows.");
    } else {
      fail(flow, error);
    }
  }

  void discardWork(Flow flow) {
    flow.job = Optional.empty();
    try {
      flow.staging.discard();
    } catch (IOException failure) {
      // Harmless: staged work is checked against the table and the source before it is used.
      LoggerFactory.getLogger(Flows.class)
          .warn("Could not remove {}", flow.staging.folder(), failure);
    }
  }

  boolean refreshWindowIsOpen() {
    return context
        .pipeline()
        .fullRefreshWindow()
        .map(window -> window.isOpen(context.clock().now()))
        .orElse(true);
  }

  private boolean mayRefresh(Flow flow, TailraceException error) {
    Instant last = flow.stored.orElseThrow().refreshedAt();
    boolean byPolicy =
        error.code().curedByFullRefresh()
            && flow.configuration()
                .autoRefreshInterval()
                .filter(
                    interval ->
                        last == null || !context.clock().now().isBefore(last.plus(interval)))
                .isPresent();
    if ((byPolicy || flow.refreshRequested) && !refreshWindowIsOpen()) {
      Advice.refreshWaits(context, flow);
      return false;
    }
    return byPolicy || flow.refreshRequested;
  }

  private void fail(Flow flow, TailraceException error) {
    flow.failure = Optional.of(error);
    if (!flow.skipped) {
      context.events().flowFailed(flow, error);
    }
  }

  private List<Selected> select() {
    List<KnownFlow> known = new ArrayList<>();
    saved
        .tables()
        .forEach(e -> known.add(new KnownFlow(e.destination(), e.source(), e.sourceObjectId())));
    for (Flow flow : flows) {
      flow.binding.ifPresent(
          bound ->
              known.add(
                  new KnownFlow(
                      flow.destination(), flow.source(), bound.instance().sourceObjectId())));
    }
    ServerInfo server = context.server();
    return new Selection(server.database(), server.caseSensitive(), listing.tables(), known)
        .resolve(context.pipeline().objects());
  }

  private List<Flow> add(List<Selected> selected) {
    Set<Selected> present =
        flows.stream().map(flow -> identity(flow.selected)).collect(Collectors.toSet());
    Map<Destination, PipelineState.Entry> entries = new HashMap<>();
    saved.tables().forEach(entry -> entries.put(entry.destination(), entry));
    Set<String> staged = stagedFolders();
    List<Flow> added = new ArrayList<>();
    for (Selected one : selected.stream().filter(s -> !present.contains(identity(s))).toList()) {
      context.budget().cancellation().check();
      Optional<PipelineState.Entry> entry = Optional.ofNullable(entries.get(one.destination()));
      Flow flow =
          new Flow(
              one,
              new Staging(context.storage(), context.pipeline(), one.destination()),
              !isRequested(one),
              entry.map(PipelineState.Entry::tidiedAt).orElse(context.clock().now()));
      flows.add(flow);
      added.add(flow);
      try {
        open(flow, entry, staged.contains(flow.staging.folder()));
      } catch (IOException | RuntimeException failure) {
        fail(flow, TailraceException.of(failure));
      }
    }
    return added;
  }

  private void open(Flow flow, Optional<PipelineState.Entry> entry, boolean hasStaging)
      throws IOException {
    if (flow.selected.refusal().isPresent()) {
      throw flow.selected.refusal().get();
    }
    String folder = flow.destination().folder();
    flow.adopt(DeltaTable.open(context.storage(), folder), context.pipeline().name());
    if (flow.delta.isEmpty()
        && context.storage().list(folder).stream().anyMatch(Flows::isForeign)) {
      throw FlowErrors.foreign(flow, "files that Tailrace did not write");
    }
    if (flow.stored.isPresent() && entry.isPresent()) {
      PipelineState.Idle idle = entry.get().idle();
      if (idle != null && idle.appliesTo(flow.stored.get())) {
        flow.position = Optional.of(idle.through());
      }
      flow.refreshRequested = entry.get().refreshRequested();
    }
    if (hasStaging && !flow.skipped) {
      Optional<Work> work = flow.staging.load().filter(staged -> staged.buildsOn(flow.stored));
      flow.job = work.map(staged -> new Job(staged, context.clock().ticks()));
      if (work.isEmpty()) {
        flow.staging.discard();
      }
    }
  }

  private Set<String> stagedFolders() {
    try {
      return Staging.folders(context.storage(), context.pipeline());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A crash before a table's first commit can leave data files and an empty log. */
  private static boolean isForeign(Storage.Entry entry) {
    String name = entry.path().substring(entry.path().lastIndexOf('/') + 1);
    return !name.startsWith(".") && !name.equals("_delta_log") && !DataFileWriter.wrote(name);
  }

  private boolean isRequested(Selected flow) {
    return request.tables().isEmpty() || names(request.tables(), flow.source());
  }

  private void requireKnown(List<String> names, List<Selected> selected) {
    for (String name : names) {
      if (selected.stream().noneMatch(flow -> names(List.of(name), flow.source()))) {
        throw FlowErrors.notInPipeline(name, selected);
      }
    }
  }

  private boolean names(List<String> typed, TableName table) {
    return typed.stream()
        .map(name -> String.join(".", BracketedNames.parts(name.strip())))
        .anyMatch(name -> Names.same(name, table.toString(), context.server().caseSensitive()));
  }

  private static Selected identity(Selected flow) {
    return new Selected(flow.source(), flow.destination(), flow.configuration(), Optional.empty());
  }

  private static Set<String> outline(List<CaptureInstance> instances) {
    return instances.stream()
        .map(instance -> instance.identity() + " " + instance.source())
        .collect(Collectors.toSet());
  }
}
