package io.tailrace.pipeline.update;

import io.tailrace.core.model.BracketedNames;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.select.KnownFlow;
import io.tailrace.core.select.Selected;
import io.tailrace.core.select.Selection;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The flows of one update, kept in step with the tables that the source lists. */
final class Flows {
  private final Context context;
  private final UpdateRequest request;
  private final PipelineState saved;
  private final Opener opener;
  private final List<Flow> flows = new ArrayList<>();
  private Instances instances;

  /** Whether this update has created or dropped an instance since the last poll. */
  private boolean instancesStale;

  /** Opens the flows that the pipeline selects. */
  Flows(Context context, UpdateRequest request, PipelineState saved) {
    this.context = context;
    this.request = request;
    this.saved = saved;
    this.opener = new Opener(context, saved);
    this.instances = new Instances(context.askCatalog(SourceMetadata::list), context.server());

    List<Selected> selected = select();
    requireKnown(request.tables(), selected);
    requireKnown(request.refreshTables(), selected.stream().filter(this::isRequested).toList());
    add(selected);
    opener.discardAllStagingBut(flows);
    for (Flow flow : flows) {
      flow.refreshRequested |=
          !flow.skipped
              && flow.stored.isPresent()
              && (request.refreshAll() || names(request.refreshTables(), flow.selected));
    }
  }

  List<Flow> all() {
    return flows;
  }

  List<Flow> active() {
    return flows.stream().filter(Flow::isActive).toList();
  }

  List<Flow> working() {
    return flows.stream().filter(flow -> flow.isActive() && flow.job.isPresent()).toList();
  }

  /** What a poll must ask for each active flow that has a position to go on from. */
  Map<Flow, Poll.Target> pollTargets() {
    Map<Flow, Poll.Target> targets = new LinkedHashMap<>();
    active().forEach(flow -> flow.pollTarget().ifPresent(target -> targets.put(flow, target)));
    return targets;
  }

  Instances instances() {
    return instances;
  }

  /** Takes a poll's list of instances. A new one may belong to a table that joins the pipeline. */
  void see(List<CaptureInstance> polled) {
    boolean same = outline(polled).equals(outline(instances.all()));
    List<VisibleTable> tables =
        same ? instances.tables() : context.askCatalog(SourceMetadata::list).tables();
    // The poll's own list is kept: it was taken after the changes were counted.
    instances = new Instances(new SourceMetadata.Listing(tables, polled), context.server());
    instancesStale = false;
    if (!same) {
      add(select());
    }
  }

  void instancesChanged() {
    instancesStale = true;
  }

  boolean instancesAreStale() {
    return instancesStale;
  }

  private List<Selected> select() {
    List<KnownFlow> known = new ArrayList<>();
    for (PipelineState.Entry entry : saved.tables()) {
      known.add(new KnownFlow(entry.destination(), entry.source(), entry.sourceObjectId()));
    }
    for (Flow flow : flows) {
      flow.binding
          .map(bound -> bound.instance().sourceObjectId())
          .ifPresent(id -> known.add(new KnownFlow(flow.destination(), flow.source(), id)));
    }
    ServerInfo server = context.server();
    return new Selection(server.database(), server.caseSensitive(), instances.tables(), known)
        .resolve(context.pipeline().objects());
  }

  private void add(List<Selected> selected) {
    Set<Selected> present =
        flows.stream().map(flow -> withoutRefusal(flow.selected)).collect(Collectors.toSet());
    selected.stream()
        .filter(one -> !present.contains(withoutRefusal(one)))
        .forEach(one -> flows.add(opener.open(one, !isRequested(one), instances)));
  }

  private boolean isRequested(Selected flow) {
    return request.tables().isEmpty() || names(request.tables(), flow);
  }

  private void requireKnown(List<String> names, List<Selected> selected) {
    for (String name : names) {
      if (selected.stream().noneMatch(flow -> names(List.of(name), flow))) {
        throw FlowErrors.notInPipeline(name, selected);
      }
    }
  }

  /** A table that was renamed answers to both its names, since messages give either. */
  private boolean names(List<String> typed, Selected flow) {
    return !typed.isEmpty()
        && (names(typed, flow.source())
            || opener.entry(flow).stream()
                .flatMap(entry -> instances.ofTable(entry.sourceObjectId()).stream())
                .anyMatch(instance -> names(typed, instance.source())));
  }

  private boolean names(List<String> typed, TableName table) {
    return typed.stream()
        .map(name -> String.join(".", BracketedNames.parts(name.strip())))
        .anyMatch(name -> Names.same(name, table.toString(), context.server().caseSensitive()));
  }

  private static Selected withoutRefusal(Selected flow) {
    return new Selected(flow.source(), flow.destination(), flow.configuration(), Optional.empty());
  }

  private static Set<String> outline(List<CaptureInstance> instances) {
    return instances.stream()
        .map(instance -> instance.identity() + " " + instance.source())
        .collect(Collectors.toSet());
  }
}
