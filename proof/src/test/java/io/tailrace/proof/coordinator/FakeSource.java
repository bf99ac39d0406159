package io.tailrace.proof.coordinator;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.closure.CaptureJob;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.SchemaChangeReached;
import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.ChangeCursor;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.log.Tile;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.ChangeSplit;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.core.spi.Source;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.core.spi.Sources;
import io.tailrace.core.spi.TableAccess;
import io.tailrace.core.spi.TableSignal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A log of numbered commits, of which capture has reached some. */
final class FakeSource implements Source, Sources {
  private static final List<SourceColumn> KEY =
      List.of(new SourceColumn(1, "k", new SourceType("bigint", 8, 19, 0), null, false, false));

  final List<FakeTable> tables;
  private final Supplier<Instant> now;

  /** Gives a table another answer than the true one, or fails its read. */
  private final Function<FakeTable, Optional<TableSignal>> trouble;

  private final List<Instant> commitTimes = new ArrayList<>();
  private long captured;

  FakeSource(
      List<FakeTable> tables,
      Supplier<Instant> now,
      Function<FakeTable, Optional<TableSignal>> trouble) {
    this.tables = tables;
    this.now = now;
    this.trouble = trouble;
    commit();
    captureAll();
  }

  static long commitOf(Position position) {
    return position.lsn().high();
  }

  /** Returns the number of a new commit. */
  long commit() {
    commitTimes.add(now.get());
    return commitTimes.size();
  }

  long head() {
    return captured;
  }

  void captureAll() {
    captured = commitTimes.size();
  }

  @Override
  public boolean areMany() {
    return false;
  }

  @Override
  public List<String> databases(Cancellation cancellation) {
    return List.of("");
  }

  @Override
  public Source source(SourceId id) {
    return this;
  }

  @Override
  public Discovery discover(String database, Cancellation cancellation) {
    List<VisibleTable> visible =
        tables.stream().map(table -> new VisibleTable(table.name, table.id, true)).toList();
    return new Discovery(
        new SourceCatalog("fake", "", false, false, visible, Optional.empty()), List.of());
  }

  @Override
  public PollResult poll(PollRequest request, Cancellation cancellation) {
    Optional<Position> head = Optional.of(position(captured));
    List<Notice> notices = new ArrayList<>();
    Map<Destination, TableSignal> signals = new LinkedHashMap<>();
    boolean quiet = head.equals(request.quietAt());
    for (PollTarget target : quiet ? List.<PollTarget>of() : request.targets()) {
      FakeTable table = named(target.table().source());
      TableSignal signal =
          trouble
              .apply(table)
              .filter(
                  other ->
                      !(other instanceof TableSignal.Outdated)
                          || target.goal() instanceof PollTarget.ResumeChanges
                          || target.goal() instanceof PollTarget.ResumeSnapshot)
              .orElseGet(() -> signal(table, target, request.rowLimit()));
      if (signal instanceof TableSignal.SchemaChange change) {
        notices.add(
            new SchemaChangeReached(
                target.table().destination(), change.backlog().position().lsn(), "a new feed"));
      }
      signals.put(target.table().destination(), signal);
    }
    return new PollResult(
        now.get(),
        head,
        CaptureJob.UNKNOWN,
        quiet ? Optional.empty() : Optional.of(signals),
        Optional.empty(),
        false,
        notices);
  }

  private TableSignal signal(FakeTable table, PollTarget target, long rowLimit) {
    SourceTable described =
        new SourceTable(
            table.name,
            KEY,
            SourceTable.Splitting.RANGE,
            true,
            table.at(captured).size(),
            0,
            TableAccess.PLAIN);
    Bookmark followed = target.followed().orElse(null);
    if (followed != null && commitOf(followed.position()) < table.purgedThrough) {
      return new TableSignal.Failed(purged(table));
    }
    if (followed == null || target.goal() instanceof PollTarget.Refresh) {
      TableSignal.Reason reason =
          followed == null ? TableSignal.Reason.LOAD : TableSignal.Reason.REFRESH;
      return new TableSignal.Snapshot(
          table.origin(captured), described, table.layout, position(captured), reason);
    }
    long at = commitOf(followed.position());
    List<FakeTable.Row> rows = table.between(at, captured);
    Optional<Position> oldest = rows.stream().findFirst().map(row -> position(row.commit()));
    Optional<Position> limit =
        rows.size() <= rowLimit
            ? Optional.empty()
            : Optional.of(
                position(Math.max(rows.get(0).commit(), rows.get((int) rowLimit).commit() - 1)));
    Backlog backlog =
        new Backlog(followed.position(), Math.min(rows.size(), rowLimit + 1), oldest, limit);
    if (!(target.goal() instanceof PollTarget.Follow)) {
      return new TableSignal.Changes(followed.origin(), described, backlog, Optional.empty());
    }
    if (!table.origin(at).equals(followed.origin())) {
      return new TableSignal.SchemaChange(table.origin(at), table.layout, backlog);
    }
    Optional<Position> boundary =
        Optional.ofNullable(table.switches.higher(at))
            .filter(next -> next <= captured)
            .map(this::position);
    return new TableSignal.Changes(followed.origin(), described, backlog, boundary);
  }

  @Override
  public List<ChangeSplit> splitChanges(
      ChangeRead read, int count, long floorRows, Cancellation cancellation) {
    LsnRange range = new LsnRange(read.after(), read.through());
    List<FakeTable.Row> rows =
        named(read.table()).between(range.after().high(), range.through().high());
    int each = (rows.size() + count - 1) / count;
    List<Tile> tiles = new ArrayList<>();
    for (int from = 0; from < rows.size(); from += each) {
      int to = Math.min(rows.size(), from + each);
      tiles.add(new Tile(lsn(rows.get(to - 1).commit()), to - from));
    }
    return new RangePlanner(floorRows)
        .ranges(range, tiles).stream()
            .map(part -> new ChangeSplit(part, SnapshotSplit.WHOLE, Long.MAX_VALUE))
            .toList();
  }

  @Override
  public PerKey<Integer, ChangeRead.Result> readChanges(
      List<ChangeRead> reads, List<? extends RowSink> sinks, Cancellation cancellation) {
    PerKey<Integer, ChangeRead.Result> results = new PerKey<>(new HashMap<>(), new HashMap<>());
    for (int i = 0; i < reads.size(); i++) {
      FakeTable table = named(reads.get(i).table());
      if (trouble.apply(table).orElse(null) instanceof TableSignal.Failed failed) {
        results.failures().put(i, failed.cause());
      } else if (reads.get(i).after().high() < table.purgedThrough) {
        results.failures().put(i, purged(table));
      } else {
        results.values().put(i, read(table, reads.get(i), sinks.get(i)));
      }
    }
    return results;
  }

  private ChangeRead.Result read(FakeTable table, ChangeRead read, RowSink sink) {
    List<FakeTable.Row> left =
        table.between(read.after().high(), read.through().high()).stream()
            .filter(
                row -> read.cursor() == null || row.sequence() > read.cursor().sequence().high())
            .toList();
    int count = (int) Math.min(left.size(), read.maxRows());
    List<FakeTable.Row> rows =
        left.subList(
            0, count > 0 && left.get(count - 1).operation() == Changes.BEFORE ? count - 1 : count);
    ColumnBatch batch = ColumnBatch.empty(Changes.types(table.layout.columnTypes()));
    for (FakeTable.Row row : rows) {
      batch.column(0).addLong(row.key());
      batch.column(1).addLong(row.value());
      batch.column(2 + Changes.OPERATION).addLong(row.operation());
      batch.column(2 + Changes.COMMIT_LSN).addBytes(lsn(row.commit()).toBytes());
      batch.column(2 + Changes.COMMIT_TIME).addLong(Values.micros(position(row.commit()).time()));
      // The two rows of an update share their place in the log.
      int place = row.operation() == Changes.AFTER ? row.sequence() - 1 : row.sequence();
      batch.column(2 + Changes.SEQUENCE).addBytes(lsn(place).toBytes());
      batch.column(2 + Changes.COMMAND_ID).addLong(place);
    }
    sink.restart();
    sink.accept(batch);
    sink.end();
    long removals =
        rows.stream()
            .filter(row -> row.operation() == Changes.DELETE || row.operation() == Changes.BEFORE)
            .count();
    long earliest =
        rows.isEmpty() ? Long.MAX_VALUE : Values.micros(position(rows.get(0).commit()).time());
    if (rows.size() == left.size()) {
      return new ChangeRead.Result(rows.size(), removals, earliest, read.through(), null);
    }
    FakeTable.Row last = rows.get(rows.size() - 1);
    return new ChangeRead.Result(
        rows.size(),
        removals,
        earliest,
        lsn(last.commit() - 1),
        new ChangeCursor(lsn(last.commit()), null, lsn(last.sequence()), last.operation()));
  }

  @Override
  public List<List<String>> splitSnapshot(
      SnapshotSource table,
      SnapshotSplit region,
      long rowsEach,
      int count,
      Cancellation cancellation) {
    List<Long> keys = List.copyOf(rows(table, region).keySet());
    return LongStream.rangeClosed(1, count)
        .map(i -> i * rowsEach)
        .filter(end -> end <= keys.size())
        .mapToObj(end -> List.of(keys.get((int) end - 1).toString()))
        .toList();
  }

  /** It sees the commits that capture has not reached, too. */
  @Override
  public SnapshotRead readSnapshot(
      SnapshotSource table, SnapshotSplit split, RowSink sink, Cancellation cancellation) {
    ColumnBatch batch = ColumnBatch.empty(List.of(DataType.LONG, DataType.LONG));
    rows(table, split)
        .forEach(
            (key, value) -> {
              batch.column(0).addLong(key);
              batch.column(1).addLong(value);
            });
    sink.restart();
    sink.accept(batch);
    return new SnapshotRead(batch.rowCount(), now.get(), null);
  }

  @Override
  public SnapshotRead readKeyless(
      SnapshotSource table, boolean allowTableLock, RowSink sink, Cancellation cancellation) {
    throw new UnsupportedOperationException("every fake table has a key");
  }

  @Override
  public boolean hasDuplicates(
      SnapshotSource table, List<String> columns, Cancellation cancellation) {
    throw new UnsupportedOperationException("every fake table has a unique index");
  }

  @Override
  public void requireAllRows(SnapshotSource table, Cancellation cancellation) {
    throw new UnsupportedOperationException("no fake table hides rows");
  }

  private Map<Long, Long> rows(SnapshotSource table, SnapshotSplit split) {
    long after = split.after().isEmpty() ? -1 : Long.parseLong(split.after().get(0));
    long through =
        split.through().isEmpty() ? Long.MAX_VALUE : Long.parseLong(split.through().get(0));
    return named(table.table()).at(commitTimes.size()).subMap(after, false, through, true);
  }

  private FakeTable named(TableName name) {
    return tables.stream().filter(table -> table.name.equals(name)).findFirst().orElseThrow();
  }

  private Position position(long commit) {
    Instant time = commitTimes.get((int) commit - 1);
    return new Position(lsn(commit), time, LocalDateTime.ofInstant(time, ZoneOffset.UTC));
  }

  private static Lsn lsn(long number) {
    return new Lsn(number, (short) 0);
  }

  private static TailraceException purged(FakeTable table) {
    return new TailraceException(
        ErrorCode.CHANGES_PURGED,
        "The changes of %s are purged.".formatted(table.name),
        "Refresh it.");
  }
}
