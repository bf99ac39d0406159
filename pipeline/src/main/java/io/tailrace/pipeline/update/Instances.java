package io.tailrace.pipeline.update;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The capture instances that the login may read, and which of them a flow must read. */
final class Instances {

  private final SourceMetadata.Listing listing;
  private final ServerInfo server;
  private final Map<Integer, List<CaptureInstance>> byTableId;
  private final Map<String, List<CaptureInstance>> byFoldedName;
  private final Map<String, List<VisibleTable>> tablesByFoldedName;

  Instances(SourceMetadata.Listing listing, ServerInfo server) {
    this.listing = listing;
    this.server = server;
    this.byTableId = all().stream().collect(Collectors.groupingBy(CaptureInstance::sourceObjectId));
    this.byFoldedName = all().stream().collect(Collectors.groupingBy(one -> folded(one.source())));
    this.tablesByFoldedName =
        tables().stream().collect(Collectors.groupingBy(one -> folded(one.name())));
  }

  List<CaptureInstance> all() {
    return listing.instances();
  }

  List<VisibleTable> tables() {
    return listing.tables();
  }

  List<CaptureInstance> ofTable(int sourceObjectId) {
    return byTableId.getOrDefault(sourceObjectId, List.of());
  }

  /** For work under way: its own instance, while that exists. */
  Optional<CaptureInstance> find(CaptureInstance.Identity identity) {
    return ofTable(identity.sourceObjectId()).stream()
        .filter(instance -> instance.identity().equals(identity))
        .findFirst();
  }

  /** For a new snapshot: the newest instance of the table with that name, else of the old one. */
  Binding fresh(Flow flow) {
    return named(flow)
        .or(
            () ->
                flow.stored
                    .map(state -> state.instance().sourceObjectId())
                    .filter(id -> !isNameTaken(flow, id))
                    .flatMap(this::newest))
        .map(Binding::to)
        .orElseThrow(() -> missing(flow));
  }

  /** For going on from the flow's position, with no change lost and none read twice. */
  Binding continuing(Flow flow) {
    CaptureInstance.Identity stored = flow.stored.orElseThrow().instance();
    if (named(flow).filter(one -> one.sourceObjectId() != stored.sourceObjectId()).isPresent()) {
      throw FlowErrors.recreated(flow);
    }
    CaptureInstance newest =
        newest(stored.sourceObjectId())
            .filter(one -> !isNameTaken(flow, one.sourceObjectId()))
            .orElseThrow(() -> missing(flow));
    if (newest.identity().equals(stored) || newest.continues(flow.position.orElseThrow().lsn())) {
      return Binding.to(newest);
    }
    return find(stored)
        .map(older -> new Binding(older, Optional.of(newest)))
        .orElseThrow(() -> FlowErrors.instanceReplaced(flow, stored.name(), newest));
  }

  /** Whether the flow's source name belongs to a table other than that one. */
  boolean isNameTaken(Flow flow, int sourceObjectId) {
    return tablesNamed(flow).anyMatch(table -> table.objectId() != sourceObjectId);
  }

  private Stream<VisibleTable> tablesNamed(Flow flow) {
    return tablesByFoldedName.getOrDefault(folded(flow.source()), List.of()).stream()
        .filter(table -> table.name().sameAs(flow.source(), server.caseSensitive()));
  }

  private Optional<CaptureInstance> named(Flow flow) {
    return byFoldedName.getOrDefault(folded(flow.source()), List.of()).stream()
        .filter(instance -> instance.source().sameAs(flow.source(), server.caseSensitive()))
        .max(CaptureInstance.BY_AGE);
  }

  private Optional<CaptureInstance> newest(int sourceObjectId) {
    return ofTable(sourceObjectId).stream().max(CaptureInstance.BY_AGE);
  }

  private TailraceException missing(Flow flow) {
    Optional<Integer> storedId = flow.stored.map(state -> state.instance().sourceObjectId());
    return Stream.concat(
            tablesNamed(flow),
            tables().stream().filter(table -> storedId.equals(Optional.of(table.objectId()))))
        .findFirst()
        .map(
            table ->
                table.tracked()
                    ? FlowErrors.notReadable(table.name(), server)
                    : FlowErrors.notTracked(flow, table.name()))
        .orElseGet(() -> FlowErrors.notFound(flow, server));
  }

  private static String folded(TableName table) {
    return table.toString().toUpperCase(Locale.ROOT);
  }
}
