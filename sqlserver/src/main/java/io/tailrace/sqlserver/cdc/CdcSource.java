package io.tailrace.sqlserver.cdc;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.SchemaChangeReached;
import io.tailrace.core.event.Warning;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Origin;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.Source;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.Retention;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A database with CDC, as a pipeline's source. It makes the queries, and leaves each decision to
 * the rules of this package.
 */
public final class CdcSource extends CdcReader implements Source {
  private final PipelineSpec pipeline;
  private final SqlServer database;
  private final Map<Destination, TableCache> caches = new HashMap<>();

  /** Each statement is tried once, since it shows in the list of instances only later. */
  private final Set<String> tried = new HashSet<>();

  private Optional<ServerInfo> server = Optional.empty();
  private Optional<ZoneId> knownZone = Optional.empty();
  private Optional<Instances> instances = Optional.empty();
  private Optional<Retention> retention = Optional.empty();
  private boolean catalogChanged;

  /** The caller closes the database. */
  public CdcSource(PipelineSpec pipeline, SqlServer database) {
    super(database);
    this.pipeline = pipeline;
    this.database = database;
  }

  @Override
  public Discovery discover(Cancellation cancellation) {
    ServerInfo info = database.catalog(cancellation).serverInfo();
    server = Optional.of(info);
    if (!info.cdcEnabled()) {
      throw CdcErrors.databaseNotTracked(info);
    }
    Optional<ZoneId> configured = Optional.ofNullable(pipeline.connection().timeZone());
    knownZone = configured.filter(info::agreesWith).or(info::trustedZone);
    database.useZone(knownZone.orElse(info.now().getOffset()));
    instances = Optional.of(new Instances(database.catalog(cancellation).list(), info));
    return new Discovery(
        catalog(),
        configured.filter(zone -> !info.agreesWith(zone)).stream()
            .<Notice>map(zone -> Advice.zoneWrong(zone, info))
            .toList());
  }

  @Override
  public PollResult poll(PollRequest request, Cancellation cancellation) {
    return new Polling(request, cancellation).run();
  }

  /** As the discovery found it. */
  public ServerInfo server() {
    return server.orElseThrow();
  }

  /** The zone of the server's clock; empty if only its present offset is known. */
  public Optional<ZoneId> knownZone() {
    return knownZone;
  }

  /** What the last poll knew of a table's source, even if the table then failed. */
  public Optional<TableDescription> description(Destination table) {
    return Optional.ofNullable(caches.get(table)).flatMap(TableCache::description);
  }

  /** How far capture has come, by a poll of no tables. */
  public Optional<Position> head(Cancellation cancellation) {
    return query(List.of(), 1, Optional.empty(), cancellation).head();
  }

  private Poll query(
      List<Poll.Target> targets,
      long rowLimit,
      Optional<Position> quietAt,
      Cancellation cancellation) {
    Poll poll = database.poller(cancellation).poll(targets, rowLimit, quietAt);
    if (knownZone.isEmpty()) {
      database.useZone(poll.now().getOffset());
    }
    return poll;
  }

  private Instances instances() {
    return instances.orElseThrow();
  }

  private SourceCatalog catalog() {
    ServerInfo info = server();
    return new SourceCatalog(
        info.database(), info.caseSensitive(), info.readOnly(), instances().tables());
  }

  private TableCache cache(PollTarget target) {
    return caches.computeIfAbsent(target.table().destination(), unused -> new TableCache());
  }

  /**
   * A table whose instance is found and whose log is checked.
   *
   * @param polled empty if it follows no bookmark
   * @param awaited what must happen before its log can be checked
   */
  private record Checked(
      PollTarget target,
      ActiveInstance active,
      Optional<Poll.Table> polled,
      Optional<String> awaited) {
    TableCache.Version version() {
      return new TableCache.Version(
          SchemaVersion.of(active.instance(), polled.map(Poll.Table::ddl).orElse(List.of())),
          target.drifts());
    }
  }

  /** One call of {@link #poll}. */
  private final class Polling {
    private final PollRequest request;
    private final Cancellation cancellation;
    private final SourceMetadata metadata;
    private final Map<Destination, TableSignal> signals = new LinkedHashMap<>();
    private final List<Notice> notices = new ArrayList<>();

    Polling(PollRequest request, Cancellation cancellation) {
      this.request = request;
      this.cancellation = cancellation;
      this.metadata = database.catalog(cancellation);
    }

    PollResult run() {
      Optional<Position> quietAt = request.quietAt();
      for (int look = 1; ; look++) {
        Map<Destination, Binding> asked = bind();
        Poll poll = query(questions(asked), request.rowLimit(), quietAt, cancellation);
        if (poll.details().isEmpty()) {
          return result(poll, Optional.empty());
        }
        requireSameDatabase();
        see(poll.details().get().instances());
        // First, because a replaced instance explains a failed poll better than the error does.
        Map<Destination, Binding> bound = bind();
        List<PollTarget> unsettled = unsettled(asked, bound);
        if (unsettled.isEmpty() || look == TableInstances.MOST_LOOKS) {
          for (PollTarget target : unsettled) {
            String awaited =
                "the capture instances of %s to stop changing".formatted(target.table().source());
            bound.put(key(target), new Binding.Refused(new TableSignal.NotReady(awaited)));
          }
          answer(bound, poll);
          return result(poll, Optional.of(signals));
        }
        quietAt = Optional.empty();
      }
    }

    private Map<Destination, Binding> bind() {
      Map<Destination, Binding> bound = new HashMap<>();
      request.targets().forEach(target -> bound.put(key(target), instances().bind(target)));
      return bound;
    }

    private List<Poll.Target> questions(Map<Destination, Binding> bound) {
      return request.targets().stream()
          .flatMap(
              target ->
                  bound.get(key(target)) instanceof ActiveInstance active
                      ? target.followed().map(active::after).stream()
                      : Stream.empty())
          .distinct()
          .toList();
    }

    /**
     * A snapshot's rows are ahead of its position, so no LSN shows that a restore took them back.
     */
    private void requireSameDatabase() {
      Optional<DatabaseIdentity> known = server().identity();
      if (known.isPresent()
          && request.targets().stream()
              .anyMatch(
                  target ->
                      target.goal() instanceof PollTarget.ResumeSnapshot
                          || target.stored().filter(Bookmark::isSettling).isPresent())
          && metadata.identity().filter(now -> !now.equals(known.get())).isPresent()) {
        throw CdcErrors.restoredMeanwhile(server());
      }
    }

    /** Keeps the poll's own list of instances, which was taken after the changes were counted. */
    private void see(List<CaptureInstance> polled) {
      boolean same = instances().hasOutline(polled);
      List<VisibleTable> tables = same ? instances().tables() : metadata.list().tables();
      instances = Optional.of(new Instances(new SourceMetadata.Listing(tables, polled), server()));
      catalogChanged |= !same;
    }

    /**
     * The tables that this look cannot answer: their changes were counted in another instance, or a
     * new listing does not confirm their refusal. Tables and instances are listed at different
     * moments, so a table that is created again in between can seem hidden or replaced.
     */
    private List<PollTarget> unsettled(
        Map<Destination, Binding> asked, Map<Destination, Binding> bound) {
      Instances latest =
          bound.values().stream().anyMatch(Binding.Refused.class::isInstance)
              ? new Instances(metadata.list(), server())
              : instances();
      List<PollTarget> unsettled = new ArrayList<>();
      for (PollTarget target : request.targets()) {
        Binding binding = bound.get(key(target));
        if (binding instanceof Binding.Refused refused
            && !refused.agreesWith(latest.bind(target))) {
          unsettled.add(target);
          instances = Optional.of(latest);
          catalogChanged = true;
        } else if (binding instanceof ActiveInstance active
            && target.followed().isPresent()
            && !active.readsTheSameAs(Objects.requireNonNull(asked.get(key(target))))) {
          unsettled.add(target);
        }
      }
      return unsettled;
    }

    private void answer(Map<Destination, Binding> bound, Poll poll) {
      noticeFailover(poll.head());
      List<Checked> checked = new ArrayList<>();
      for (PollTarget target : request.targets()) {
        Binding binding = bound.get(key(target));
        if (binding instanceof ActiveInstance active) {
          guard(target, () -> checked.add(check(target, active, poll)));
        } else if (binding instanceof Binding.Refused refused) {
          signals.put(key(target), refused.signal());
        }
      }
      PerKey<CaptureInstance, TableDescription> described =
          metadata.describe(
              checked.stream()
                  .filter(table -> cache(table.target()).described.isEmpty())
                  .map(table -> table.active().instance())
                  .distinct()
                  .toList());
      CaptureInstanceManager manager = new CaptureInstanceManager(pipeline, instances(), inUse());
      for (Checked table : checked) {
        PollTarget target = table.target();
        guard(
            target,
            () -> {
              TableDescription description = description(table, described);
              TableReview review =
                  new TableReview(
                      target, table.active(), description, server(), poll.head(), zone());
              TableSignal signal = signal(table, review, poll.head());
              tend(table, review, signal, manager);
              signals.put(key(target), signal);
            });
      }
    }

    /**
     * A log that ends too early was restored, unless a failover has made this a lagging replica.
     */
    private void noticeFailover(Optional<Position> head) {
      if (!server().readOnly()
          && request.targets().stream()
              .flatMap(target -> target.followed().stream())
              .anyMatch(bookmark -> Continuity.endsBefore(bookmark.position(), head))
          && metadata.isReadOnly()) {
        server = Optional.of(server().asReplica());
        catalogChanged = true;
      }
    }

    private Checked check(PollTarget target, ActiveInstance active, Poll poll) {
      if (target.followed().isEmpty()) {
        // With no DDL history to go by, nothing shows that an earlier description still holds.
        cache(target).forgetDescription();
        return new Checked(target, active, Optional.empty(), Optional.empty());
      }
      TableName name = target.table().source();
      Bookmark bookmark = target.followed().get();
      Poll.Table polled = poll.details().orElseThrow().tables().get(active.after(bookmark));
      Optional<String> awaited =
          Continuity.verify(name, bookmark, active.instance(), poll.head(), polled, server());
      if (knownZone.isEmpty()) {
        Continuity.requireSameOffset(name, bookmark, zone());
      }
      if (awaited.isEmpty()) {
        Continuity.requireNoHiddenType(name, bookmark, polled.ddl());
        poll.head().ifPresent(head -> warnOfRetention(target, bookmark.position(), head));
      }
      Checked checked = new Checked(target, active, Optional.of(polled), awaited);
      cache(target).keepDescriptionOnlyOf(checked.version());
      return checked;
    }

    private void warnOfRetention(PollTarget target, Position position, Position head) {
      // The setting costs a round trip, which a table that is nearly current does not need.
      if (!Retention.SHORTEST.isNear(position, head) || cache(target).warnedOfRetention) {
        return;
      }
      Retention kept = retention.or(metadata::retention).orElse(Retention.SERVER_DEFAULT);
      retention = Optional.of(kept);
      if (kept.isNear(position, head)) {
        cache(target).warnedOfRetention = true;
        notices.add(Advice.retentionNear(target.table(), position, head, kept));
      }
    }

    private TableDescription description(
        Checked table, PerKey<CaptureInstance, TableDescription> described) {
      TableCache cache = cache(table.target());
      if (cache.described.isEmpty()) {
        TableDescription fresh = described.get(table.active().instance());
        cache.described = Optional.of(new TableCache.Described(table.version(), fresh));
        notices.addAll(Advice.onDescribed(table.target().table(), fresh, server()));
      }
      return cache.description().orElseThrow();
    }

    private TableSignal signal(Checked table, TableReview review, Optional<Position> head) {
      PollTarget target = table.target();
      if (target.table().configuration().scdType() != ScdType.SCD_TYPE_1 && knownZone.isEmpty()) {
        throw CdcErrors.zoneUnknown(key(target));
      }
      if (review.isOutdated()) {
        return new TableSignal.Outdated();
      }
      if (table.awaited().isPresent()) {
        return new TableSignal.NotReady(table.awaited().get());
      }
      TableSignal signal;
      if (target.goal() instanceof PollTarget.Follow) {
        signal = follow(table, review, head);
      } else if (target.goal() instanceof PollTarget.Load load) {
        signal = review.load(load.cause());
      } else if (target.goal() instanceof PollTarget.Refresh) {
        signal = review.refresh();
      } else {
        signal = review.changes(table.polled().orElseThrow().backlog(), Optional.empty());
      }
      if (signal instanceof TableSignal.NotReady) {
        // It waits for capture to change what the description shows.
        cache(target).forgetDescription();
      } else if (!(signal instanceof TableSignal.Changes)) {
        cache(target).boundary = Optional.empty();
      }
      return signal;
    }

    private TableSignal follow(Checked table, TableReview review, Optional<Position> head) {
      Poll.Table polled = table.polled().orElseThrow();
      TableSignal signal = review.follow(polled);
      if (review.mustAwaitSwitch()) {
        return signal;
      }
      TableCache cache = cache(table.target());
      Position position = table.target().stored().orElseThrow().position();
      Optional<TableCache.Given> given = cache.boundary;
      Optional<String> reached =
          review.switches()
              ? Optional.of(Boundary.switchTo(table.active().instance()))
              : given
                  .map(TableCache.Given::boundary)
                  .filter(boundary -> !boundary.lsn().isAfter(position.lsn()))
                  .map(Boundary::change);
      reached.ifPresent(
          change ->
              notices.add(new SchemaChangeReached(key(table.target()), position.lsn(), change)));
      cache.boundary = Optional.empty();
      if (!(signal instanceof TableSignal.Changes)) {
        return signal;
      }
      cache.boundary =
          head.flatMap(
                  last -> Boundary.next(table.active(), polled.ddl(), position.lsn(), last.lsn()))
              .map(
                  next ->
                      given
                          .filter(old -> old.boundary().equals(next))
                          .orElseGet(() -> place(next, position)));
      return cache
          .boundary
          .map(next -> review.changes(polled.backlog(), Optional.of(next.position())))
          .orElse(signal);
    }

    private TableCache.Given place(Boundary boundary, Position before) {
      return new TableCache.Given(
          boundary,
          metadata
              .commitAt(boundary.lsn())
              .orElse(new Position(boundary.lsn(), before.time(), null)));
    }

    /** Instances are created and dropped only for a table that has no schema change in hand. */
    private void tend(
        Checked table, TableReview review, TableSignal signal, CaptureInstanceManager manager) {
      boolean upToDate =
          table.target().goal() instanceof PollTarget.Follow
              && signal instanceof TableSignal.Changes;
      boolean onlyLooks = request.inUse().isEmpty();
      if (!upToDate && !onlyLooks && !(signal instanceof TableSignal.Snapshot)) {
        return;
      }
      Notice next = manager.next(key(table.target()), table.active(), review.choice()).orElse(null);
      if (next instanceof Warning) {
        notices.add(next);
      } else if (next instanceof CaptureStatement statement && upToDate && !onlyLooks) {
        attempt(statement);
      }
    }

    /** A failure here costs no row, so it is a warning and the table goes on. */
    private void attempt(CaptureStatement change) {
      if (!tried.add(change.statement())) {
        return;
      }
      try {
        database
            .admin(cancellation)
            .run(change.source(), change.instance(), change.statement(), change.creates());
        notices.add(change);
      } catch (TailraceException | SchemaDrift failure) {
        notices.add(Advice.notManaged(change.table(), change.forDba(), failure));
      }
    }

    private List<Origin> inUse() {
      return request
          .inUse()
          .orElseGet(
              () ->
                  request.targets().stream()
                      .flatMap(
                          target ->
                              Stream.concat(target.stored().stream(), target.followed().stream()))
                      .map(Bookmark::origin)
                      .toList());
    }

    /** What goes wrong in one table's part touches no other table. */
    private void guard(PollTarget target, Runnable part) {
      try {
        part.run();
      } catch (RuntimeException failure) {
        if (failure instanceof Cancellation.Cancelled
            || TailraceException.concernsAllTables(failure)) {
          throw failure;
        }
        boolean drifted = failure instanceof SchemaDrift;
        if (drifted) {
          cache(target).forgetDescription();
        }
        signals.put(
            key(target), new TableSignal.Failed(drifted ? failure : TailraceException.of(failure)));
      }
    }

    private PollResult result(Poll poll, Optional<Map<Destination, TableSignal>> tables) {
      Optional<SourceCatalog> catalog = catalogChanged ? Optional.of(catalog()) : Optional.empty();
      catalogChanged = false;
      boolean altered = notices.stream().anyMatch(CaptureStatement.class::isInstance);
      return new PollResult(
          poll.now().toInstant(),
          poll.head(),
          database.survey(cancellation).captureJob(server(), poll),
          tables,
          catalog,
          altered,
          notices);
    }

    private Destination key(PollTarget target) {
      return target.table().destination();
    }
  }
}
