package io.tailrace.pipeline.update;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.task.Limits;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SqlServer;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** One run from lock to report: an update, and those that its schema changes start. */
final class UpdateRun implements AutoCloseable {
  private final PipelineSpec pipeline;
  private final UpdateRequest request;
  private final Environment seams;
  private final TaskRunner runner;
  private final Limits tuning;
  private final Budget budget;
  private final EventLog events;
  private final UpdateListener listener;
  private final SqlServer source;

  private Optional<Storage.Lock> lock = Optional.empty();
  private Optional<Driver> driver = Optional.empty();
  private Optional<TailraceException> error = Optional.empty();
  private volatile Optional<TailraceException> lockLost = Optional.empty();
  private String updateId = "";
  private int updates;
  private long rowsBefore;

  UpdateRun(
      PipelineSpec pipeline,
      UpdateRequest request,
      Environment seams,
      TaskRunner runner,
      Budget budget,
      EventLog events,
      UpdateListener listener) {
    this.pipeline = pipeline;
    this.request = request;
    this.seams = seams;
    this.runner = runner;
    this.tuning = seams.tuning().apply(runner.parallelism());
    this.budget = budget;
    this.events = events;
    this.listener = listener;
    this.source = new SqlServer(pipeline.connection(), tuning.retryDelay());
  }

  static String stallWarning(Optional<Position> head) {
    return ("%s, so newer changes may be missing. The capture job is probably not running: check SQL"
            + " Server Agent, and start it with EXEC sys.sp_cdc_start_job @job_type = N'capture';")
        .formatted(
            head.map(last -> "Capture has not moved since " + last.time())
                .orElse("Capture has never run"));
  }

  UpdateReport run() {
    StopReason reason;
    try {
      reason = work();
    } catch (Cancellation.Cancelled stopped) {
      reason = budget.cancelledByUser() ? StopReason.CANCELED : StopReason.MAX_RUNTIME_CAP_HIT;
    } catch (IOException | RuntimeException failure) {
      TailraceException known = TailraceException.of(failure);
      if (known.code() == ErrorCode.UPDATE_RUNNING || known.code() == ErrorCode.INVALID_USAGE) {
        throw known;
      }
      error = Optional.of(known);
      reason = StopReason.FAILED;
    }
    if (lockLost.isPresent()) {
      error = lockLost;
      reason = StopReason.FAILED;
    }
    return finish(reason);
  }

  @Override
  public void close() {
    source.close();
    lock.ifPresent(Storage.Lock::close);
  }

  private StopReason work() throws IOException {
    // A pipeline that has never reached its source leaves nothing behind, not even a lock file.
    boolean hasRun = seams.storage().find(pipeline.stateFolder()).isPresent();
    if (hasRun) {
      lockAndBegin();
    }
    ServerInfo server =
        Background.call(budget.cancellation(), source.catalog(budget.cancellation())::serverInfo);
    if (!server.cdcEnabled()) {
      throw FlowErrors.databaseNotTracked(server);
    }
    if (!hasRun) {
      lockAndBegin();
    }
    Optional<ZoneId> zone = zone(pipeline, server, events);
    source.useZone(zone.orElse(server.now().getOffset()));
    Context context =
        new Context(
            pipeline,
            seams.clock(),
            seams.storage(),
            runner,
            tuning,
            source,
            server,
            zone.isPresent(),
            budget,
            events,
            false);
    driver = Optional.of(new Driver(context, request, listener));

    StopReason reason = driver.get().run();
    while (reason == StopReason.SCHEMA_CHANGE) {
      end(reason);
      begin(UpdateRequest.Cause.SCHEMA_CHANGE);
      reason = driver.get().run();
    }
    return reason;
  }

  private void lockAndBegin() throws IOException {
    lock = seams.storage().tryLock(pipeline.lockFile());
    if (lock.isEmpty()) {
      throw FlowErrors.updateRunning(pipeline);
    }
    lock.get()
        .onLoss(
            why -> {
              lockLost = Optional.of(why);
              budget.cancellation().cancel();
            });
    begin(request.cause());
    pipeline.warnings().forEach(warning -> events.warn(null, "SETTING_IGNORED", warning));
  }

  /** The configured zone, unless the server's clock shows it to be wrong; else the server's own. */
  static Optional<ZoneId> zone(PipelineSpec pipeline, ServerInfo server, EventLog events) {
    ZoneId configured = pipeline.connection().timeZone();
    ZoneOffset offset = server.now().getOffset();
    Predicate<ZoneId> fits =
        zone -> zone.getRules().getOffset(server.now().toInstant()).equals(offset);
    if (configured != null && !fits.test(configured)) {
      events.warn(
          null,
          "TIME_ZONE_WRONG",
          "connection.time_zone is %s, but the server's clock has the offset %s now, so it is ignored."
              .formatted(configured, offset.getId().replace("Z", "+00:00")));
    }
    return Optional.ofNullable(configured).filter(fits).or(() -> server.zone().filter(fits));
  }

  private void begin(UpdateRequest.Cause cause) {
    updateId = UUID.randomUUID().toString();
    updates++;
    events.updateStarted(updateId, cause);
  }

  private UpdateReport finish(StopReason reason) {
    if (updates == 0) {
      begin(request.cause());
    }
    attempt(() -> driver.ifPresent(Driver::stop));
    if (reason == StopReason.MAX_RUNTIME_CAP_HIT && error.isEmpty()) {
      error =
          driver
              .map(Driver::heldBy)
              .orElse(Optional.of("connecting to the source and opening the tables"))
              .map(what -> FlowErrors.noProgress(budget.closure().maxRuntime(), what));
    }
    if (reason == StopReason.CAPTURE_STALLED) {
      events.warn(null, "CAPTURE_STALLED", stallWarning(driver.flatMap(Driver::head)));
    }
    end(reason);
    if (lock.isPresent()) {
      attempt(events::flush);
    }
    UpdateReport.State state = state(reason);
    return new UpdateReport(
        updateId,
        updates,
        state,
        reason,
        state == UpdateReport.State.COMPLETED
            && reason != StopReason.CAPTURE_STALLED
            && driver.map(Driver::isCaughtUp).orElse(false),
        rows(),
        driver.flatMap(Driver::finalizedUntil),
        tables(),
        error);
  }

  private void end(StopReason reason) {
    events.updateEnded(
        state(reason),
        reason,
        error.or(() -> tables().stream().flatMap(table -> table.error().stream()).findFirst()),
        rows() - rowsBefore);
    rowsBefore = rows();
  }

  private UpdateReport.State state(StopReason reason) {
    if (reason == StopReason.CANCELED) {
      return UpdateReport.State.CANCELED;
    }
    return error.isPresent() || tables().stream().anyMatch(table -> table.error().isPresent())
        ? UpdateReport.State.FAILED
        : UpdateReport.State.COMPLETED;
  }

  /** The storage may be what failed, and then the report must still come. */
  private void attempt(Runnable saving) {
    try {
      saving.run();
    } catch (RuntimeException failure) {
      error = error.or(() -> Optional.of(TailraceException.of(failure)));
    }
  }

  private List<TableReport> tables() {
    return driver.map(Driver::tables).orElse(List.of());
  }

  private long rows() {
    return tables().stream().mapToLong(TableReport::rows).sum();
  }
}
