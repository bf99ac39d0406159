package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.SchemaChangeReached;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.core.spi.TableAccess;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.simulator.Fault;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.cdc.CdcSource;
import io.tailrace.sqlserver.direct.Pace;
import io.tailrace.sqlserver.estate.Estate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Asks the source directly, as the engine does. */
class CdcSourceTest extends RigTest {
  private static final String LISTING = "is_tracked_by_cdc FROM sys.tables";
  private static final PollTarget.Goal FOLLOW = new PollTarget.Follow();

  private final Cancellation cancellation = new Cancellation();
  private final List<Notice> notices = new ArrayList<>();
  private SqlServer database;
  private CdcSource cdc;

  @AfterEach
  void closeDatabase() {
    if (database != null) {
      database.close();
    }
  }

  @Test
  void aSteadyPollIsOneRoundTripEvenBeforeABoundary() {
    Bookmark stored = loaded();
    source.apart("INSERT t VALUES (1, 1)", "ALTER TABLE t DROP COLUMN v", "INSERT t VALUES (2)");
    source.capture();
    Position boundary = changes(stored).boundary().orElseThrow();

    int before = source.productRequests().size();
    TableSignal.Changes again = changes(stored);

    assertThat(source.productRequests()).hasSize(before + 1);
    assertThat(again.boundary()).contains(boundary);
    assertThat(again.backlog().rowCount()).isEqualTo(2);
    assertThat(notices).isEmpty();

    assertThat(poll(at(stored, boundary), FOLLOW)).isInstanceOf(TableSignal.SchemaChange.class);
    assertThat(notices).singleElement().isInstanceOf(SchemaChangeReached.class);
  }

  @Test
  void aBacklogIsCountedInTheInstanceThatTheSignalNames() {
    Bookmark stored = loaded();
    source.enable("t", "@capture_instance = N'second'");
    source.apart("INSERT t VALUES (1, 1)");
    source.capture();
    Bookmark past = at(stored, cdc.head(cancellation).orElseThrow());
    source.disable("t", "dbo_t");
    source.apart("INSERT t VALUES (2, 2)");
    source.capture();

    TableSignal.SchemaChange change = (TableSignal.SchemaChange) poll(past, FOLLOW);

    assertThat(change.origin().feed()).isEqualTo("second");
    assertThat(change.backlog().rowCount()).isEqualTo(1);
  }

  @Test
  void aTableThatIsCreatedAgainBetweenTwoListingsIsNotTakenForHidden() {
    Bookmark stored = loaded();
    source.sql("DROP TABLE t");
    AtomicBoolean created =
        rig.once(
            LISTING,
            () -> {
              source.table("t", "id int PRIMARY KEY, v int");
              return Fault.none();
            });

    assertThat(code(poll(stored, FOLLOW))).isEqualTo(ErrorCode.TABLE_RECREATED);
    assertThat(created).isTrue();
  }

  @Test
  void aLoadAfterTheNamePassedOnAgainReadsTheTableThatHasItNow() {
    Bookmark stored = loaded();
    recreate();
    assertThat(code(poll(stored, FOLLOW))).isEqualTo(ErrorCode.TABLE_RECREATED);
    PollTarget.Goal load = new PollTarget.Load(Optional.of(ErrorCode.TABLE_RECREATED));
    TableSignal.Snapshot overtaken = (TableSignal.Snapshot) poll(stored, load);
    recreate();
    source.sql("INSERT t VALUES (1, 1)");

    assertThat(
            poll(
                stored,
                new PollTarget.ResumeSnapshot(
                    bookmark(overtaken), overtaken.table().splitKey(), false)))
        .isEqualTo(new TableSignal.Outdated());
    recreate();
    source.sql("INSERT t VALUES (1, 1), (2, 2)");
    SnapshotSource now = subject((TableSignal.Snapshot) poll(stored, load));
    assertThat(cdc.readSnapshot(now, SnapshotSplit.WHOLE, RowSink.NONE, cancellation).rows())
        .isEqualTo(2);
  }

  /** The instance has its default name, so the new table's takes the old one's name too. */
  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "true, true"})
  void aTableThatIsCreatedAgainAtAnyPointOfAPollIsNeverMistaken(
      boolean described, boolean anotherFails) {
    source.table("other", "id int PRIMARY KEY");
    source.table("t", "id int PRIMARY KEY, v int");
    discover();
    PollTarget unreadable =
        new PollTarget(selected("other"), Optional.of(bookmark(load("other"))), FOLLOW, 0);
    boolean reached = true;
    for (int statement = 0; reached; statement++) {
      database.close();
      discover();
      Bookmark stored = bookmark(load("t"));
      source.sql("INSERT t VALUES (1, 1)");
      source.capture();
      PollTarget target = new PollTarget(selected("t"), Optional.of(stored), FOLLOW, 0);
      if (described) {
        poll(target);
      }
      // Once one change table cannot be read, the poll asks about each table by itself.
      AtomicBoolean fired = before(statement, "cdc.[dbo_other_CT]", this::recreateUncaptured);

      TableSignal signal = anotherFails ? poll(target, unreadable) : poll(target);

      reached = fired.getAndSet(true);
      String when = "created again before statement " + statement;
      if (signal instanceof TableSignal.Changes changes) {
        assertThat(changes.backlog().rowCount()).as(when).isOne();
      } else if (!(cause(signal) instanceof SchemaDrift)) {
        assertThat(code(signal)).as(when).isEqualTo(ErrorCode.TABLE_RECREATED);
      }
      if (reached) {
        assertThat(code(poll(target))).as(when).isEqualTo(ErrorCode.TABLE_RECREATED);
      }
    }
  }

  @Test
  void everyReadOfATableWhoseNamePassedToAnotherIsADrift() {
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 1), (2, 2)");
    discover();
    SnapshotSource old = subject(load("t"));
    SnapshotSplit rest =
        new SnapshotSplit(
            cdc.splitSnapshot(old, SnapshotSplit.WHOLE, 1, 1, cancellation).get(0), List.of());

    for (String columns :
        List.of(
            "id int, v int",
            "id varchar(9), v int",
            "id uniqueidentifier, v int",
            "other int, v int")) {
      source.sql("DROP TABLE t", "CREATE TABLE t (%s)".formatted(columns));
      source.sql("INSERT t (v) VALUES (1), (1)");
      if (columns.contains("varchar")) {
        source.sql("UPDATE t SET id = 'text'");
      }
      assertThat(
              List.<ThrowingCallable>of(
                  () -> cdc.readSnapshot(old, rest, RowSink.NONE, cancellation),
                  () -> cdc.readKeyless(old, true, RowSink.NONE, cancellation),
                  () -> cdc.hasDuplicates(old, List.of("v"), cancellation)))
          .extracting(Assertions::catchThrowable)
          .as(columns)
          .hasOnlyElementsOfType(SchemaDrift.class);
      assertThat(Assertions.catchThrowable(() -> cdc.splitSnapshot(old, rest, 1, 1, cancellation)))
          .as(columns)
          .matches(failure -> failure == null || failure instanceof SchemaDrift);
    }
  }

  @Test
  void changesAreNeverReadFromALaterInstanceOfTheSameName() {
    loaded();
    TableSignal.Snapshot start = load("t");
    source.sql("INSERT t VALUES (1, 1)");
    source.capture();
    List<ChangeRead> reads = List.of(read(start, cdc.head(cancellation).orElseThrow()));

    recreateUncaptured();
    assertThat(cdc.readChanges(reads, List.of(RowSink.NONE), cancellation).values()).isEmpty();
    source.capture();
    assertThat(cdc.readChanges(reads, List.of(RowSink.NONE), cancellation).values()).isEmpty();
  }

  @Test
  void aLogThatEndsEarlyAfterAFailoverToAReplicaIsWaitedFor() {
    Bookmark stored = loaded();
    Position at = stored.position();
    Bookmark ahead =
        at(
            stored,
            new Position(new Lsn(at.lsn().high() + 1, (short) 0), at.time(), at.serverTime()));
    assertThat(code(poll(ahead, FOLLOW))).isEqualTo(ErrorCode.DATABASE_RESTORED);

    source.sql("ALTER DATABASE %s SET READ_ONLY".formatted(source.database));

    assertThat(poll(ahead, FOLLOW))
        .isEqualTo(new TableSignal.NotReady("this replica to reach LSN " + ahead.position().lsn()));
  }

  @Test
  void anInstanceIsCreatedOnlyIfTheOriginsInUseAreGiven() {
    Bookmark stored = loaded();
    source.sql("ALTER TABLE t ADD w int");
    source.capture();
    rig.configure("manage_capture_instances: true");
    List<PollTarget> targets =
        List.of(new PollTarget(selected("t"), Optional.of(stored), FOLLOW, 0));

    assertThat(
            cdc.poll(new PollRequest(targets, 10, Optional.empty(), Optional.empty()), cancellation)
                .altered())
        .isFalse();
    assertThat(source.rows("SELECT capture_instance FROM cdc.change_tables")).hasSize(1);

    PollResult result =
        cdc.poll(
            new PollRequest(targets, 10, Optional.empty(), Optional.of(List.of(stored.origin()))),
            cancellation);
    assertThat(result.altered()).isTrue();
    assertThat(result.notices()).extracting(Notice::type).containsExactly("capture_instance");
    assertThat(source.rows("SELECT capture_instance FROM cdc.change_tables")).hasSize(2);
  }

  @Test
  void aReadThatRunsOutOfMemoryOrDiskFailsAlone() {
    List<String> names = List.of("a", "large", "b", "full");
    names.forEach(name -> source.table(name, "id int PRIMARY KEY"));
    discover();
    List<TableSignal.Snapshot> starts = names.stream().map(this::load).toList();
    names.forEach(name -> source.sql("INSERT [%s] VALUES (1)".formatted(name)));
    source.capture();
    Position head = cdc.head(cancellation).orElseThrow();

    PerKey<Integer, ChangeRead.Result> results =
        cdc.readChanges(
            starts.stream().map(start -> read(start, head)).toList(),
            List.of(
                RowSink.NONE,
                onRows(
                    () -> {
                      throw new OutOfMemoryError("Java heap space");
                    }),
                RowSink.NONE,
                onRows(
                    () -> {
                      throw new UncheckedIOException(new IOException("No space left"));
                    })),
            cancellation);

    assertThat(results.values())
        .containsOnlyKeys(0, 2)
        .allSatisfy((index, read) -> assertThat(read.rows()).isOne());
    assertThat(results.failures().get(1))
        .hasMessageContainingAll("dbo.large", "Give Java more heap")
        .hasFieldOrPropertyWithValue("code", ErrorCode.INTERNAL);
    assertThat(results.failures().get(3))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STORAGE_FAILED);
  }

  @Test
  void aFencedScanLeavesItsSecondConnectionToThePoll() {
    source.sql("ALTER DATABASE %s SET ALLOW_SNAPSHOT_ISOLATION ON".formatted(source.database));
    source.table("bag", "id int", "INSERT bag VALUES (1)");
    rig.set("connection", "{url: '%s', max_connections: 2}".formatted(source.url()));
    discover();
    List<Position> heads = new ArrayList<>();
    RowSink polling =
        onRows(
            () ->
                heads.add(
                    CompletableFuture.supplyAsync(() -> cdc.head(cancellation).orElseThrow())
                        .orTimeout(10, TimeUnit.SECONDS)
                        .join()));

    assertThat(cdc.readKeyless(subject(load("bag")), false, polling, cancellation).rows()).isOne();
    assertThat(heads).hasSize(1);
  }

  /** Where a snapshot of the new table dbo.t leaves it. */
  private Bookmark loaded() {
    source.table("t", "id int PRIMARY KEY, v int");
    source.apart("INSERT t VALUES (0, 0)");
    discover();
    return bookmark(load("t"));
  }

  private void discover() {
    source.capture();
    database = new SqlServer(rig.pipeline().connection(), Duration.ofMillis(5));
    Estate estate = new Estate(rig.pipeline(), database, new SystemClock(), Pace.ONCE);
    estate.discover("", cancellation);
    cdc = (CdcSource) estate.source(new SourceId("", ReplicationMethod.CDC, Duration.ZERO));
  }

  private void recreate() {
    recreateUncaptured();
    source.capture();
  }

  private void recreateUncaptured() {
    source.sql("DROP TABLE t");
    source.table("t", "id int PRIMARY KEY, v int");
  }

  /**
   * Runs the action before the product's statement of that number, unless the answer is set first.
   * Requests that name the refused object fail.
   */
  private AtomicBoolean before(int statement, String refused, Runnable action) {
    AtomicBoolean fired = new AtomicBoolean();
    AtomicInteger seen = new AtomicInteger();
    Fault counting =
        Fault.beforeStatement(
            text -> {
              if (!text.matches("(?s)(SET|DECLARE) .*")
                  && seen.getAndIncrement() == statement
                  && !fired.getAndSet(true)) {
                action.run();
              }
            });
    source
        .simulator()
        .onRequest(
            request -> {
              if (!request.program().equals("tailrace")) {
                return Fault.none();
              }
              return request.sql().contains(refused)
                  ? Fault.error(229, "The SELECT permission was denied.")
                  : counting;
            });
    return fired;
  }

  private TableSignal.Snapshot load(String table) {
    return (TableSignal.Snapshot)
        poll(
            new PollTarget(
                selected(table), Optional.empty(), new PollTarget.Load(Optional.empty()), 0));
  }

  private TableSignal.Changes changes(Bookmark stored) {
    return (TableSignal.Changes) poll(stored, FOLLOW);
  }

  private TableSignal poll(Bookmark stored, PollTarget.Goal goal) {
    return poll(new PollTarget(selected("t"), Optional.of(stored), goal, 0));
  }

  /** The answer to the first. */
  private TableSignal poll(PollTarget... targets) {
    PollResult result =
        cdc.poll(
            new PollRequest(List.of(targets), 1000, Optional.empty(), Optional.of(List.of())),
            cancellation);
    notices.addAll(result.notices());
    return result.tables().orElseThrow().get(targets[0].table().destination());
  }

  private Selected selected(String table) {
    return new Selected(
        new TableName("dbo", table),
        new Destination(null, "dbo", table),
        rig.pipeline().objects().get(0).configuration(),
        ReplicationMethod.CDC,
        Optional.empty());
  }

  private static Bookmark bookmark(TableSignal.Snapshot start) {
    return new Bookmark(
        start.origin(), start.latest(), start.layout(), start.latest().lsn(), null, null);
  }

  private static Bookmark at(Bookmark stored, Position position) {
    return new Bookmark(
        stored.origin(), position, stored.layout(), stored.loadedAfter(), null, null);
  }

  private static SnapshotSource subject(TableSignal.Snapshot start) {
    SourceTable table = start.table();
    return new SnapshotSource(
        table.name(),
        start.origin().tableId(),
        start.layout().columns(),
        table.splitKey(),
        Lsn.ZERO,
        table.snapshotIsolation(),
        TableAccess.PLAIN);
  }

  private static ChangeRead read(TableSignal.Snapshot start, Position through) {
    return new ChangeRead(
        start.table().name(),
        start.origin().feed(),
        start.layout().columns(),
        ChangeRead.OldImages.AS_CAPTURED,
        start.layout().key(),
        start.latest().lsn(),
        null,
        through.lsn(),
        through,
        1000,
        true,
        ChangeRead.Extent.PLAIN);
  }

  private static ErrorCode code(TableSignal signal) {
    return TailraceException.of(cause(signal)).code();
  }

  private static RuntimeException cause(TableSignal signal) {
    assertThat(signal).isInstanceOf(TableSignal.Failed.class);
    return ((TableSignal.Failed) signal).cause();
  }

  private static RowSink onRows(Runnable action) {
    return new RowSink() {
      @Override
      public void restart() {}

      @Override
      public void accept(ColumnBatch rows) {
        action.run();
      }
    };
  }
}
