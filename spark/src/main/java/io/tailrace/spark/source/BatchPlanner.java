package io.tailrace.spark.source;

import io.tailrace.core.log.Backlog;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.sqlserver.cdc.LogView;
import io.tailrace.sqlserver.cdc.SchemaVersion;
import io.tailrace.sqlserver.cdc.TableInstances;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Ddl;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a batch into partitions, after checking that it is still there and still fits the schema.
 */
final class BatchPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(BatchPlanner.class);

  private record Described(TableDescription description, SchemaVersion version) {}

  private final LoadedTable table;
  private final LogWatch log;
  private final Losses losses;
  private final RangePlanner ranges = new RangePlanner(RangePlanner.FLOOR_ROWS);
  private final Map<CaptureInstance.Identity, Described> described = new HashMap<>();

  BatchPlanner(LoadedTable table, LogWatch log, Losses losses) {
    this.table = table;
    this.log = log;
    this.losses = losses;
  }

  /**
   * Plans from the view's position to the end.
   *
   * @param endTime the end's time as the server recorded it, if this run has seen it
   */
  List<ChangePartition> plan(LogView view, LsnOffset end, @Nullable LocalDateTime endTime) {
    LsnRange batch = new LsnRange(view.position(), end.lsn());
    Position witness = new Position(end.lsn(), end.time().orElse(Instant.EPOCH), endTime);
    List<TableInstances.Piece> pieces = view.instances().pieces(batch);
    passDdl(view.ddl(batch));
    List<ChangeRead> reads = new ArrayList<>();
    Map<String, CaptureInstance> instances = new HashMap<>();
    for (TableInstances.Piece piece : pieces) {
      Optional<LsnRange> kept = losses.retained(piece, view);
      if (kept.isPresent()) {
        CaptureInstance instance = piece.instance();
        List<StoredColumn> columns =
            table.schema().inChangeTable(describe(instance, view.version(instance)));
        instances.put(instance.name(), instance);
        for (LsnRange range : split(instance, kept.get(), view.of(instance).backlog())) {
          reads.add(
              new ChangeRead(
                  instance.source(),
                  instance.name(),
                  columns,
                  ChangeRead.OldImages.AS_CAPTURED,
                  List.of(),
                  range.after(),
                  null,
                  range.through(),
                  witness,
                  Long.MAX_VALUE,
                  table.options().includeCommandId(),
                  ChangeRead.Extent.PLAIN));
        }
      }
    }
    if (view.instances()
        .switchAfter()
        .filter(last -> !last.isBefore(batch.after()) && last.isBefore(batch.through()))
        .isPresent()) {
      LOG.warn(
          "capture_instance_switched: {} is read from {} now. {} may be dropped once a later batch is recorded.",
          table.name(),
          view.instances().newest().name(),
          view.instances().oldest().name());
    }
    return IntStream.range(0, reads.size())
        .mapToObj(
            i ->
                new ChangePartition(
                    log.endpoint(),
                    reads.get(i),
                    Objects.requireNonNull(instances.get(reads.get(i).instance())),
                    table.schema(),
                    losses,
                    i == reads.size() - 1))
        .toList();
  }

  private void passDdl(List<Ddl> statements) {
    for (Ddl ddl : statements) {
      if (table.options().stream().failOnDdl()) {
        throw Failures.ddlRefused(table.name(), ddl);
      }
      LOG.warn(
          "schema_change: {} was altered at LSN {}: {}",
          table.name(),
          ddl.lsn(),
          ddl.command().strip());
    }
  }

  private TableDescription describe(CaptureInstance instance, SchemaVersion version) {
    Described known = described.get(instance.identity());
    if (known != null && known.version().equals(version)) {
      return known.description();
    }
    TableDescription description =
        log.endpoint()
            .ask(
                (source, cancellation) ->
                    source.catalog(cancellation).describe(List.of(instance)).get(instance));
    List<String> lacking = table.schema().lacking(description);
    String news =
        "The capture instance %s of %s has columns that the query lacks: %s."
            .formatted(instance.name(), table.name(), String.join(", ", lacking));
    if (!lacking.isEmpty() && !table.schema().chosen()) {
      throw Failures.schemaChanged(news);
    }
    if (!lacking.isEmpty()
        && table.instances().all().stream()
            .noneMatch(loaded -> loaded.identity().equals(instance.identity()))) {
      LOG.warn("{} The option columns leaves them out.", news);
    }
    described.put(instance.identity(), new Described(description, version));
    return description;
  }

  private List<LsnRange> split(CaptureInstance instance, LsnRange range, Backlog backlog) {
    int partitions = table.options().partitions(table.session());
    boolean oneCommit =
        backlog.oldest().filter(first -> first.lsn().isBefore(range.through())).isEmpty();
    if (oneCommit || !ranges.worthTiling(backlog.rowCount(), partitions)) {
      return List.of(range);
    }
    return ranges.ranges(
        range,
        log.endpoint()
            .ask(
                (source, cancellation) ->
                    source.changes(cancellation).tiles(instance.name(), range, partitions)));
  }
}
