package io.tailrace.pipeline.update;

import io.tailrace.core.model.Names;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.ColumnChoice;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.seam.Cancellation;
import io.tailrace.core.seam.Clock;
import io.tailrace.core.seam.Storage;
import io.tailrace.pipeline.task.Background;
import io.tailrace.pipeline.task.TaskRunner;
import io.tailrace.pipeline.task.Tuning;
import io.tailrace.sqlserver.Catalog;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SqlServer;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * What the parts of one update share.
 *
 * @param zoneKnown false if only the server's present UTC offset is known
 */
record Context(
    PipelineSpec pipeline,
    Clock clock,
    Storage storage,
    TaskRunner runner,
    Tuning tuning,
    SqlServer source,
    ServerInfo server,
    boolean zoneKnown,
    Budget budget,
    EventLog events) {

  /** Asks the source from the driver, giving up at the cap even if the call hangs. */
  <T> T ask(BiFunction<SqlServer, Cancellation, T> question) {
    Cancellation cancellation = budget.cancellation();
    return Background.call(cancellation, () -> question.apply(source, cancellation));
  }

  <T> T askCatalog(Function<Catalog, T> question) {
    return ask((server, cancellation) -> question.apply(server.catalog(cancellation)));
  }

  ColumnChoice choice(Flow flow, TableDescription table) {
    return new ColumnChoice(table, flow.configuration(), server.caseSensitive());
  }

  boolean sameName(TableName one, TableName other) {
    return Names.same(one.schema(), other.schema(), server.caseSensitive())
        && Names.same(one.table(), other.table(), server.caseSensitive());
  }
}
