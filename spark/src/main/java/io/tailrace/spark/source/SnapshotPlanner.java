package io.tailrace.spark.source;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.TableAccess;
import io.tailrace.sqlserver.SnapshotReader;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/** Plans the reads of one loaded snapshot. All of them have one LSN and the same key spans. */
final class SnapshotPlanner {
  /** A batch needs a column, even for a count. This one is never selected. */
  private static final StoredColumn NOTHING =
      new StoredColumn(
          "",
          DataType.INTEGER,
          0,
          "",
          new SourceType("int", 4, 10, 0),
          0,
          false,
          StoredColumn.Status.RETIRED);

  /** The head is what a replica must have reached before it is read. */
  private record Settled(LsnOffset stamp, Lsn head, List<SnapshotKeys.Part> parts) {}

  private final LoadedTable table;
  private final SourceOptions.OfSnapshot options;
  private final TableDescription description;
  private final List<SourceColumn> key;
  private final Optional<List<SnapshotKeys.Part>> chunks;
  private Optional<Settled> settled = Optional.empty();

  SnapshotPlanner(LoadedTable table) {
    this.table = table;
    this.options = table.options().snapshot();
    this.description = table.descriptions().get(table.descriptions().size() - 1);
    this.key = SnapshotKeys.key(description, options.keys());
    this.chunks = options.chunks().map(json -> SnapshotKeys.chunks(json, key));
    if (options.snapshotIsolation() && !table.server().snapshotIsolation()) {
      throw Options.bad(
          "isolationLevel",
          "snapshot",
          "needs ALLOW_SNAPSHOT_ISOLATION, which is off in the database "
              + table.server().database());
    }
    options.lsn().ifPresent(unused -> stamp(new LogWatch(table)));
  }

  StructType schema() {
    StructType schema = table.schema().struct(table.options().includeCommandId());
    return chunks.isPresent() ? schema.add(Metadata.CHUNK.field()) : schema;
  }

  synchronized List<SnapshotPartition> plan(Set<String> wanted) {
    if (settled.isEmpty()) {
      settled = Optional.of(settle());
    }
    Settled plan = settled.get();
    // The table may have been altered since load(), and a view of it can live long.
    List<TableDescription> now =
        table
            .endpoint()
            .ask(
                (server, cancellation) -> {
                  SourceMetadata catalog = server.catalog(cancellation);
                  return LoadedTable.describe(catalog, table.among(catalog.list().instances()));
                });
    List<StoredColumn> columns = table.schema().only(wanted).inSourceTable(now);
    SnapshotSource source = source(columns.isEmpty() ? List.of(NOTHING) : columns, plan.head());
    return plan.parts().stream()
        .map(
            part ->
                new SnapshotPartition(
                    table.endpoint(),
                    source,
                    part,
                    options.lockTimeoutMillis(),
                    table.options().captureInstance(),
                    plan.stamp().lsn(),
                    plan.stamp().time().orElse(null)))
        .toList();
  }

  private Settled settle() {
    boolean unused =
        table
            .endpoint()
            .ask((server, cancellation) -> server.rowSecurity(cancellation).test(description));
    LogWatch log = new LogWatch(table);
    LsnOffset stamp = stamp(log);
    Lsn head =
        log.head()
            .map(Position::lsn)
            .map(last -> last.isBefore(stamp.lsn()) ? last : stamp.lsn())
            .orElse(Lsn.ZERO);
    return new Settled(
        stamp,
        head,
        chunks.orElseGet(() -> SnapshotKeys.between(bounds(source(List.of(NOTHING), head)))));
  }

  private LsnOffset stamp(LogWatch log) {
    log.refresh();
    Lsn latest = log.instances().latest(log.head());
    Lsn lsn = options.lsn().orElse(latest);
    if (lsn.isAfter(latest)) {
      throw Options.bad(
          "snapshotLsn",
          lsn.toString(),
          "is past the server's last LSN, %s. A stream from there would miss changes"
              .formatted(latest));
    }
    return log.offsetAt(lsn);
  }

  private List<List<String>> bounds(SnapshotSource source) {
    int count = table.options().partitions(table.session());
    if (count == 1 || !SnapshotReader.canSplitBy(source.chunkKey())) {
      return List.of();
    }
    return table
        .endpoint()
        .ask(
            (server, cancellation) -> {
              SnapshotReader reader =
                  server.snapshots(cancellation).withLockTimeout(options.lockTimeoutMillis());
              if (key.size() == 1
                  && key.get(0).type().deltaType().filter(DataType.LONG::holds).isPresent()) {
                return SnapshotKeys.equalSpans(reader.extremes(source), count);
              }
              long rowsEach = Math.max(1, (description.estimatedRows() + count - 1) / count);
              return reader.spanBounds(source, rowsEach, count - 1);
            });
  }

  private SnapshotSource source(List<StoredColumn> columns, Lsn head) {
    return new SnapshotSource(
        description.name(),
        description.instance().sourceObjectId(),
        columns,
        key,
        head,
        options.snapshotIsolation(),
        TableAccess.PLAIN);
  }
}
