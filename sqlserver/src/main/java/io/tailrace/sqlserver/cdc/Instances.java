package io.tailrace.sqlserver.cdc;

import io.tailrace.core.error.TailraceException;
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

  /** The two instances that a table may have to choose between. */
  Optional<List<CaptureInstance>> pairOf(PollTarget target) {
    return tableId(target.table().source(), target.stored().map(Bookmark::origin))
        .map(this::ofTable)
        .filter(
            all -> all.size() > 1 && target.table().configuration().captureInstance().isEmpty());
  }

  Binding bind(PollTarget target, InstanceChoice choice) {
    TableName name = target.table().source();
    PollTarget.Goal goal = target.goal();
    try {
      if (goal instanceof PollTarget.Load) {
        return fresh(name, target.stored().map(Bookmark::origin), choice);
      }
      Bookmark followed = target.followed().orElseThrow();
      return goal instanceof PollTarget.Follow || goal instanceof PollTarget.Refresh
          ? continuing(name, followed, choice)
          : resuming(name, followed.origin(), goal instanceof PollTarget.ResumeSnapshot);
    } catch (TailraceException refusal) {
      return new Binding.Refused(new TableSignal.Failed(refusal));
    }
  }

  /** For a new snapshot. */
  private ActiveInstance fresh(TableName name, Optional<Origin> stored, InstanceChoice choice) {
    return tableId(name, stored)
        .map(id -> ActiveInstance.of(choice.among(ofTable(id), stored)))
        .orElseThrow(() -> missing(name, stored));
  }

  /** Of the table with that name, else of the old one, if it has an instance. */
  private Optional<Integer> tableId(TableName name, Optional<Origin> stored) {
    return named(name)
        .map(CaptureInstance::sourceObjectId)
        .or(() -> stored.map(Origin::tableId).filter(id -> !isNameTaken(name, id)))
        .filter(id -> !ofTable(id).isEmpty());
  }

  /** For going on from a position, with no change lost and none read twice. */
  private ActiveInstance continuing(TableName name, Bookmark bookmark, InstanceChoice choice) {
    Origin stored = bookmark.origin();
    if (named(name).filter(one -> one.sourceObjectId() != stored.tableId()).isPresent()) {
      throw CdcErrors.recreated(name);
    }
    if (ofTable(stored.tableId()).isEmpty() || isNameTaken(name, stored.tableId())) {
      throw missing(name, Optional.of(stored));
    }
    CaptureInstance best = choice.among(ofTable(stored.tableId()), Optional.of(stored));
    if (ActiveInstance.is(best, stored) || best.continues(bookmark.position().lsn())) {
      return ActiveInstance.of(best);
    }
    return find(stored)
        .map(own -> new ActiveInstance(own, Optional.of(best)))
        .orElseThrow(() -> CdcErrors.instanceReplaced(name, stored.feed(), best));
  }

  /** For a job under way: its own instance, while that exists and is the one of that name. */
  private Binding resuming(TableName name, Origin job, boolean isSnapshot) {
    // A restore can take back rows that a snapshot has read and that no position covers yet.
    boolean restored =
        isSnapshot
            && (server.identity().isPresent() != (job.database() != null)
                || Continuity.isOfAnotherFork(job, server));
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
    return table.in("").toString().toUpperCase(Locale.ROOT);
  }
}
