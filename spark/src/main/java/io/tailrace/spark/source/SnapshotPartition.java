package io.tailrace.spark.source;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SnapshotSource;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One key span of a source table, and what its rows are stamped with. */
record SnapshotPartition(
    Endpoint endpoint,
    SnapshotSource source,
    SnapshotKeys.Part part,
    int lockTimeoutMillis,
    String instance,
    Lsn stamp,
    @Nullable Instant stampTime)
    implements SourcePartition {

  @Override
  public Optional<StreamPosition> read(Consumer<NamedColumns> to, Cancellation cancellation) {
    RowSink sink =
        new RowSink() {
          private boolean begun;

          @Override
          public void restart() {
            if (begun) {
              // The table may have changed meanwhile, so there is no telling which rows Spark has.
              throw new TailraceException(
                  ErrorCode.SOURCE_FAILED,
                  "The read of %s broke off.".formatted(source.table()),
                  "Run it again, unless Spark retries the task.");
            }
          }

          @Override
          public void accept(ColumnBatch rows) {
            begun = true;
            to.accept(stamped(rows));
          }
        };
    endpoint.run(
        (server, unused) ->
            server
                .snapshots(cancellation)
                .withLockTimeout(lockTimeoutMillis)
                .read(source, part.span(), sink),
        cancellation);
    return Optional.empty();
  }

  private NamedColumns stamped(ColumnBatch rows) {
    NamedColumns named = NamedColumns.of(rows, source.columns());
    named.fill(Metadata.CAPTURE_INSTANCE, instance);
    named.fill(Metadata.START_LSN, stamp.toString());
    named.fill(Metadata.OPERATION, Changes.SNAPSHOT);
    named.fill(
        Metadata.COMMIT_TS,
        stampTime == null ? null : LocalDateTime.ofInstant(stampTime, ZoneOffset.UTC));
    named.fill(Metadata.CHUNK, part.chunk());
    return named;
  }

  /** Without the bounds, which are the table's data. */
  @Override
  public String toString() {
    return "a span of " + source.table();
  }
}
