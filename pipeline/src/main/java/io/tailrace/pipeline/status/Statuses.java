package io.tailrace.pipeline.status;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Retention;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.time.Durations;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.delta.EventTable;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.Rehearsal;
import io.tailrace.pipeline.update.TableReport;
import io.tailrace.sqlserver.SqlServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Finds out where a pipeline stands. It takes no lock and writes nothing, so it works during an
 * update.
 */
public final class Statuses {
  /**
   * The driver tries a server that is down again and again, until this many seconds have passed.
   */
  private static final String LOGIN_SECONDS = "5";

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Statuses() {}

  /** From the lake alone. A pipeline that has never run has no tables and no updates. */
  public static PipelineStatus ofLake(PipelineSpec pipeline, Storage storage) {
    History history = new History();
    new EventTable(storage, pipeline.eventLogFolder()).read(history);
    PipelineState state = PipelineState.read(pipeline, storage);
    try {
      return new PipelineStatus(
          pipeline.name(),
          Optional.ofNullable(state.cut()).map(PipelineState.Cut::commit),
          new LakeTables(pipeline, storage, state, history).all(),
          history.updates(),
          Optional.empty(),
          Optional.empty());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /**
   * From the lake and the source; from the lake alone, with the reason, if the source does not
   * answer.
   */
  public static PipelineStatus withSource(
      PipelineSpec pipeline, Environment seams, Cancellation cancellation) {
    PipelineStatus lake = ofLake(pipeline, seams.storage());
    Cancellation asking = new Cancellation();
    TailraceException error;
    try (Cancellation.Registration unused = cancellation.onCancel(asking::cancel);
        Clock.Alarm unusedAlarm = seams.clock().after(PATIENCE, asking::cancel);
        SqlServer source =
            new SqlServer(impatient(pipeline.connection()), seams.tuning().apply(1).retryDelay())) {
      Rehearsal rehearsal = Rehearsal.of(pipeline, seams, source, List.of(), asking);
      CaptureWatch capture = rehearsal.capture();
      return joined(
          lake,
          rehearsal,
          new PipelineStatus.Source(
              capture,
              capture.stalled(pipeline.smartClosure().captureStallAfter()),
              Background.call(asking, source.catalog(asking)::retention)));
    } catch (Cancellation.Cancelled stopped) {
      cancellation.check();
      error =
          new TailraceException(
              ErrorCode.SERVER_UNREACHABLE,
              "%s did not answer within %s."
                  .formatted(pipeline.connection().address(), Durations.format(PATIENCE)),
              "Look for blocking or a slow link on the server.");
    } catch (TailraceException | SchemaDrift failure) {
      error = TailraceException.of(failure);
    }
    return new PipelineStatus(
        lake.name(),
        lake.cut(),
        lake.tables(),
        lake.updates(),
        Optional.empty(),
        Optional.of(error));
  }

  private static PipelineStatus joined(
      PipelineStatus lake, Rehearsal rehearsal, PipelineStatus.Source source) {
    Map<String, TailraceException> recorded = new HashMap<>();
    lake.tables()
        .forEach(table -> table.error().ifPresent(error -> recorded.put(table.name(), error)));
    List<TableStatus> tables =
        rehearsal.tables().stream()
            .map(
                table ->
                    table(
                        table,
                        source,
                        Optional.ofNullable(recorded.get(table.report().destination().toString()))))
            .toList();
    return new PipelineStatus(
        lake.name(), lake.cut(), tables, lake.updates(), Optional.of(source), Optional.empty());
  }

  /**
   * A table stays failed until an update has gone on with it, since some failures show only in its
   * rows.
   */
  private static TableStatus table(
      Rehearsal.Table table, PipelineStatus.Source source, Optional<TailraceException> recorded) {
    TableReport report = table.report();
    Optional<TailraceException> error = report.error().or(() -> recorded);
    TableReport.State state = report.state();
    if (error.isPresent()) {
      state = TableReport.State.FAILED;
    } else if (state == TableReport.State.BEHIND && table.oldestPending().isEmpty()) {
      // The head has moved, but by no change of this table.
      state =
          table.stored().orElseThrow().isSettlingAt(report.position().orElseThrow())
              ? TableReport.State.SETTLING
              : TableReport.State.CURRENT;
    }
    boolean snapshotting = report.state() == TableReport.State.SNAPSHOTTING;
    Retention retention = source.retention().orElse(Retention.SERVER_DEFAULT);
    return new TableStatus(
        report.destination().toString(),
        report.source().toString(),
        state,
        report.position(),
        table.delta().map(DeltaSnapshot::version),
        Optional.of(
                new TableStatus.Snapshot(
                    report.snapshotRows(),
                    table.description().map(TableDescription::estimatedRows)))
            .filter(unused -> snapshotting),
        report
            .position()
            .filter(unused -> !snapshotting)
            .map(unused -> source.capture().applyLag(table.oldestPending())),
        table.pendingRows(),
        table
            .followed()
            .filter(unused -> report.position().isPresent() || report.snapshotRows() > 0)
            .flatMap(
                followed ->
                    source
                        .capture()
                        .head()
                        .map(head -> retention.headroom(followed.position(), head))),
        error);
  }

  private static ConnectionSpec impatient(ConnectionSpec connection) {
    if (connection.url().toLowerCase(Locale.ROOT).contains("logintimeout")) {
      return connection;
    }
    Map<String, String> properties = new HashMap<>(connection.properties());
    properties.putIfAbsent("loginTimeout", LOGIN_SECONDS);
    return new ConnectionSpec(
        connection.url(),
        connection.user(),
        connection.password(),
        connection.timeZone(),
        connection.maxConnections(),
        properties);
  }
}
