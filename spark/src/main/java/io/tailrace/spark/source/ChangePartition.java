package io.tailrace.spark.source;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.sqlserver.ChangeReader;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One range of a change table. Its rows are handed on as they come, and the task fails at their end
 * if cleanup has been at them.
 *
 * @param last whether it ends the batch, and so measures the position
 */
record ChangePartition(
    Endpoint endpoint,
    ChangeRead range,
    CaptureInstance instance,
    QuerySchema schema,
    Losses losses,
    boolean last)
    implements SourcePartition {

  @Override
  public Optional<StreamPosition> read(Consumer<NamedColumns> to, Cancellation cancellation) {
    return endpoint.run(
        (source, unused) -> {
          ChangeSink sink = new ChangeSink(instance.name(), to);
          try {
            read(source.changes(cancellation), range.columns(), sink);
          } catch (SchemaDrift retyped) {
            // A change table can take a new type between planning and reading.
            read(
                source.changes(cancellation),
                schema.inChangeTable(
                    source.catalog(cancellation).describe(List.of(instance)).get(instance)),
                sink);
          }
          return last
              ? Optional.of(
                  StreamPosition.of(
                      range.witness(), source.catalog(cancellation).logTimes(instance.name())))
              : Optional.<StreamPosition>empty();
        },
        cancellation);
  }

  private void read(ChangeReader reader, List<StoredColumn> columns, ChangeSink sink) {
    sink.expect(columns);
    try {
      reader.read(
          List.of(
              new ChangeRead(
                  range.table(),
                  range.instance(),
                  columns,
                  range.oldImages(),
                  range.key(),
                  range.after(),
                  null,
                  range.through(),
                  range.witness(),
                  range.maxRows(),
                  range.hasCommandId(),
                  ChangeRead.Extent.PLAIN)),
          List.of(sink));
    } catch (TailraceException failure) {
      if (failure.code() != ErrorCode.CHANGES_PURGED) {
        throw failure;
      }
      losses.report(failure.code(), failure.problem(), false);
      if (sink.hasResumed()) {
        // It resumed by counting rows, so with some of them gone it may have skipped others.
        throw new TailraceException(
            ErrorCode.SOURCE_FAILED,
            "A read of %s was interrupted while cleanup ran.".formatted(range.table()),
            "Restart the query.");
      }
    }
  }
}
