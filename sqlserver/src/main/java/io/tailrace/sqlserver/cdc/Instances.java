package io.tailrace.sqlserver.cdc;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.TableName;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Origin;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The capture instances that the login may read, and which of them a table must read. */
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

  ServerInfo server() {
    return server;
  }

  List<CaptureInstance> all() {
    return listing.instances();
  }

  List<VisibleTable> tables() {
    return listing.tables();
  }

  List<CaptureInstance> ofTable(int tableId) {
    return byTableId.getOrDefault(tableId, List.of());
  }

  /** Whether these are the same instances, of tables with the same names. */
  boolean hasOutline(List<CaptureInstance> others) {
    return outline(all()).equals(outline(others));
  }

  Binding bind(PollTarget target) {
    TableName name = target.table().source();
    PollTarget.Goal goal = target.goal();
    try {
      if (goal instanceof PollTarget.Load) {
        return fresh(name, target.stored().map(Bookmark::origin));
      }
      Bookmark followed = target.followed().orElseThrow();
      return goal instanceof PollTarget.Follow || goal instanceof PollTarget.Refresh
          ? continuing(name, followed)
          : resuming(name, followed.origin(), goal instanceof PollTarget.ResumeSnapshot);
    } catch (TailraceException refusal) {
      return new Binding.Refused(new TableSignal.Failed(refusal));
    }
  }

  /** For a new snapshot: the newest instance of the table with that name, else of the old one. */
  private ActiveInstance fresh(TableName name, Optional<Origin> stored) {
    return named(name)
        .or(
            () ->
                stored
                    .map(Origin::tableId)
                    .filter(id -> !isNameTaken(name, id))
                    .flatMap(this::newest))
        .map(ActiveInstance::of)
        .orElseThrow(() -> missing(name, stored));
  }

  /** For going on from a position, with no change lost and none read twice. */
  private ActiveInstance continuing(TableName name, Bookmark bookmark) {
    Origin stored = bookmark.origin();
    if (named(name).filter(one -> one.sourceObjectId() != stored.tableId()).isPresent()) {
      throw CdcErrors.recreated(name);
    }
    if (ofTable(stored.tableId()).isEmpty() || isNameTaken(name, stored.tableId())) {
      throw missing(name, Optional.of(stored));
    }
    TableInstances own = new TableInstances(ofTable(stored.tableId()));
    CaptureInstance newest = own.newest();
    Lsn position = bookmark.position().lsn();
    if (ActiveInstance.is(newest, stored) || own.hasReachedNewest(position)) {
      return ActiveInstance.of(newest);
    }
    return find(stored)
        .map(older -> new ActiveInstance(older, Optional.of(newest)))
        .orElseThrow(() -> CdcErrors.instanceReplaced(name, stored.feed(), newest));
  }

  /** For a job under way: its own instance, while that exists and is the one of that name. */
  private Binding resuming(TableName name, Origin job, boolean isSnapshot) {
    // A restore can take back rows that a snapshot has read and that no position covers yet.
    boolean restored = isSnapshot && !server.identity().equals(Optional.ofNullable(job.database()));
    return find(job)
        .filter(own -> !restored && !isNameTaken(name, job.tableId()))
        .<Binding>map(ActiveInstance::of)
        .orElseGet(() -> new Binding.Refused(new TableSignal.Outdated()));
  }

  private Optional<CaptureInstance> find(Origin origin) {
    return ofTable(origin.tableId()).stream()
        .filter(instance -> ActiveInstance.is(instance, origin))
        .findFirst();
  }

  /** Whether the name belongs to a table other than that one. */
  private boolean isNameTaken(TableName name, int tableId) {
    return tablesNamed(name).anyMatch(table -> table.objectId() != tableId);
  }

  private Stream<VisibleTable> tablesNamed(TableName name) {
    return tablesByFoldedName.getOrDefault(folded(name), List.of()).stream()
        .filter(table -> table.name().sameAs(name, server.caseSensitive()));
  }

  private Optional<CaptureInstance> named(TableName name) {
    return byFoldedName.getOrDefault(folded(name), List.of()).stream()
        .filter(instance -> instance.source().sameAs(name, server.caseSensitive()))
        .max(CaptureInstance.BY_AGE);
  }

  private Optional<CaptureInstance> newest(int tableId) {
    return ofTable(tableId).stream().max(CaptureInstance.BY_AGE);
  }

  private TailraceException missing(TableName name, Optional<Origin> stored) {
    Optional<Integer> storedId = stored.map(Origin::tableId);
    return Stream.concat(
            tablesNamed(name),
            tables().stream().filter(table -> storedId.equals(Optional.of(table.objectId()))))
        .findFirst()
        .map(
            table ->
                table.tracked()
                    ? CdcErrors.notReadable(table.name(), server)
                    : CdcErrors.notTracked(name, table.name(), this, stored.isPresent()))
        .orElseGet(() -> CdcErrors.notFound(name, server, stored.isPresent()));
  }

  private static Set<List<Object>> outline(List<CaptureInstance> instances) {
    return instances.stream()
        .map(instance -> List.<Object>of(instance.identity(), instance.source()))
        .collect(Collectors.toSet());
  }

  private static String folded(TableName table) {
    return table.toString().toUpperCase(Locale.ROOT);
  }
}
