package io.tailrace.pipeline.update;

import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.schema.ColumnChoice;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.spi.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Storage;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.task.Limits;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.work.Allowance;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.SqlServer;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * What the parts of one update share.
 *
 * @param zoneKnown false if only the server's present UTC offset is known
 * @param rehearsal whether it only looks, and must change nothing on the source
 */
record Context(
    PipelineSpec pipeline,
    Clock clock,
    Storage storage,
    TaskRunner runner,
    Limits tuning,
    SqlServer source,
    ServerInfo server,
    boolean zoneKnown,
    Budget budget,
    EventLog events,
    boolean rehearsal) {

  /** Asks the source from the driver, giving up at the cap even if the call hangs. */
  <T> T ask(BiFunction<SqlServer, Cancellation, T> question) {
    Cancellation cancellation = budget.cancellation();
    return Background.call(cancellation, () -> question.apply(source, cancellation));
  }

  <T> T askCatalog(Function<SourceMetadata, T> question) {
    return ask((server, cancellation) -> question.apply(server.catalog(cancellation)));
  }

  ColumnChoice choice(Flow flow, TableDescription table) {
    return new ColumnChoice(table, flow.configuration(), server.caseSensitive());
  }

  Faults faults() {
    return new Faults(this);
  }

  Allowance allowance() {
    return new Allowance(tuning, runner.parallelism(), budget.stepTime());
  }

  boolean refreshWindowIsOpen() {
    return pipeline.fullRefreshWindow().map(window -> window.isOpen(clock.now())).orElse(true);
  }

  /** Whether a full refresh that is due may start now. If not, it says that the refresh waits. */
  boolean admitsRefresh(Flow flow) {
    boolean open = refreshWindowIsOpen();
    if (!open) {
      events.warn(
          flow,
          "REFRESH_WAITING",
          "The full refresh of %s waits for an update inside the full_refresh_window."
              .formatted(flow.source()));
    }
    return open;
  }
}
