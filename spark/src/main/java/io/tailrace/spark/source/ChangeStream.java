package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.sqlserver.cdc.Continuity;
import io.tailrace.sqlserver.cdc.LogView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReportsSourceMetrics;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a streaming query: it chooses where each batch ends. Spark calls it on one thread. */
final class ChangeStream
    implements MicroBatchStream, SupportsTriggerAvailableNow, ReportsSourceMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeStream.class);

  /** Where no limit applies, rows are counted only to see whether the batch is worth splitting. */
  private static final long ROWS_TO_SPLIT = 2 * RangePlanner.FLOOR_ROWS;

  /** The poll that chose a batch's end also serves to plan it. */
  private record Chosen(LogView view, Position end) {}

  /** Spark plans a batch more than once. */
  private record Planned(LsnRange batch, List<ChangePartition> partitions) {}

  private final LoadedTable table;
  private final SourceOptions.OfStream options;
  private final StructType schema;
  private final StoredStart storedStart;
  private final LogWatch log;
  private final Losses losses;
  private final BatchPlanner planner;
  private final StreamMetrics metrics;
  private Optional<LsnOffset> initial = Optional.empty();
  private Optional<LsnOffset> availableNow = Optional.empty();
  private Optional<Chosen> chosen = Optional.empty();
  private Optional<Planned> planned = Optional.empty();
  private boolean warnedOfHead;

  ChangeStream(LoadedTable table, StructType schema, String checkpointFolder) {
    this.table = table;
    this.options = table.options().stream();
    this.schema = schema;
    this.storedStart =
        new StoredStart(checkpointFolder, table.session().sessionState().newHadoopConf());
    this.log = new LogWatch(table);
    this.losses = new Losses(table.name(), options.failOnDataLoss());
    this.planner = new BatchPlanner(table, log, losses);
    this.metrics = new StreamMetrics(table.session().sparkContext());
  }

  @Override
  public Offset initialOffset() {
    if (initial.isEmpty()) {
      initial = Optional.of(storedStart.get(options.start(), this::resolveStart));
    }
    return initial.get();
  }

  @Override
  public Offset deserializeOffset(String json) {
    return LsnOffset.parse(json);
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    log.refresh();
    availableNow =
        Optional.of(log.head().map(LsnOffset::of).orElse(LsnOffset.of(Lsn.ZERO, Optional.empty())));
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return ReadLimit.maxRows(options.maxRows());
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark calls latestOffset(start, limit) in its place.");
  }

  @Override
  public Offset latestOffset(Offset startOffset, ReadLimit limit) {
    LsnOffset start = (LsnOffset) startOffset;
    metrics.nextBatch();
    if (availableNow.filter(last -> !last.lsn().isAfter(start.lsn())).isPresent()) {
      warnIfAhead(start);
      return start;
    }
    boolean limited = !(limit instanceof ReadAllAvailable);
    Optional<LogView> view =
        log.lookIfMoved(start.lsn(), limited ? options.maxRows() : ROWS_TO_SPLIT);
    if (view.isEmpty()) {
      warnIfAhead(start);
      return start;
    }
    Position end = limited ? limitedEnd(view.get()) : view.get().head().orElseThrow();
    chosen = Optional.of(new Chosen(view.get(), end));
    return availableNow
        .filter(last -> last.lsn().isBefore(end.lsn()))
        .orElseGet(() -> LsnOffset.of(end));
  }

  @Override
  public @Nullable Offset reportLatestOffset() {
    return log.head().map(LsnOffset::of).orElse(null);
  }

  @Override
  public InputPartition[] planInputPartitions(Offset startOffset, Offset endOffset) {
    LsnOffset start = (LsnOffset) startOffset;
    LsnOffset end = (LsnOffset) endOffset;
    if (!end.lsn().isAfter(start.lsn())) {
      return new InputPartition[0];
    }
    LsnRange batch = new LsnRange(start.lsn(), end.lsn());
    if (planned.filter(last -> last.batch().equals(batch)).isEmpty()) {
      planned = Optional.of(new Planned(batch, plan(start, end)));
    }
    return planned.orElseThrow().partitions().toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ColumnarReaders(schema, metrics.reports());
  }

  @Override
  public Map<String, String> metrics(Optional<Offset> latestConsumed) {
    return metrics.progress(log.captureLag());
  }

  @Override
  public void commit(Offset end) {}

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return "mssql_cdc(%s)".formatted(table.options().captureInstance());
  }

  private LsnOffset resolveStart() {
    log.refresh();
    return log.offsetAt(
        switch (options.start()) {
          case SourceOptions.EARLIEST -> log.instances().earliest();
          case SourceOptions.LATEST -> log.instances().latest(log.head());
          default -> Lsn.parse(options.start());
        });
  }

  private Position limitedEnd(LogView view) {
    Optional<Position> byCommits =
        options
            .maxCommits()
            .flatMap(
                count ->
                    log.endpoint()
                        .ask(
                            (source, cancellation) ->
                                source.catalog(cancellation).commitAfter(view.position(), count)));
    return Stream.of(view.head(), view.rowLimit(), byCommits)
        .flatMap(Optional::stream)
        .reduce(Position::earlier)
        .orElseThrow();
  }

  private List<ChangePartition> plan(LsnOffset start, LsnOffset end) {
    Optional<Chosen> polled =
        chosen.filter(
            last ->
                last.view().position().equals(start.lsn())
                    && !last.end().lsn().isBefore(end.lsn()));
    LogView view = polled.map(Chosen::view).orElseGet(() -> log.look(start.lsn(), ROWS_TO_SPLIT));
    if (Losses.isForeign(start, view)) {
      // An offset that another program wrote may have any time, so only our own are held to theirs.
      if (planned.isPresent() || storedStart.exists()) {
        losses.report(ErrorCode.DATABASE_RESTORED, losses.foreign(start), true);
      } else {
        LOG.warn("{}", losses.foreign(start));
      }
    }
    return planner.plan(
        view,
        end,
        polled
            .map(Chosen::end)
            .filter(commit -> commit.lsn().equals(end.lsn()))
            .map(Position::serverTime)
            .orElse(null));
  }

  private void warnIfAhead(LsnOffset start) {
    if (!warnedOfHead
        && start.time().isPresent()
        && Continuity.endsBefore(start.lsn(), log.head())) {
      warnedOfHead = true;
      LOG.warn(
          "The checkpoint of {} is at {}, past all that the server has captured. It may be a replica that lags, or a restored database.",
          table.name(),
          start.json());
    }
  }
}
