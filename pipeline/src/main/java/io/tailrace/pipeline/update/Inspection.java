package io.tailrace.pipeline.update;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.Warning;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Sources;
import io.tailrace.engine.coordinator.Deadline;
import io.tailrace.engine.coordinator.Inspector;
import io.tailrace.engine.coordinator.Observer;
import io.tailrace.engine.coordinator.Setup;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableReport;
import io.tailrace.sqlserver.SqlSource;
import io.tailrace.sqlserver.estate.Estate;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What an update would find now. It takes no lock, reads no row and writes nothing.
 *
 * @param estate as the inspection left it, with what it knows of the server and the tables
 * @param captures what the poll of each source saw
 * @param warnings those that the update would give
 */
public record Inspection(
    Estate estate,
    Instant at,
    Map<SourceId, CaptureWatch> captures,
    List<Table> tables,
    List<Warning> warnings) {
  private record Warnings(Set<Warning> all) implements Observer {
    @Override
    public void onNotice(Notice notice) {
      if (notice instanceof Warning warning) {
        all.add(warning);
      }
    }
  }

  /**
   * Inspects a pipeline.
   *
   * @param tables source tables as {@code SCHEMA.TABLE}; empty for all
   * @throws TailraceException for what would fail the update as a whole
   */
  public static Inspection of(
      PipelineSpec pipeline,
      Environment environment,
      Estate estate,
      List<String> tables,
      Cancellation cancellation) {
    return inspect(pipeline, environment, estate, tables, false, cancellation);
  }

  /** As {@link #of}, but a table that another program has changed is not stopped for that. */
  public static Inspection toCompare(
      PipelineSpec pipeline,
      Environment environment,
      Estate estate,
      List<String> tables,
      Cancellation cancellation) {
    return inspect(pipeline, environment, estate, tables, true, cancellation);
  }

  private static Inspection inspect(
      PipelineSpec pipeline,
      Environment environment,
      Estate estate,
      List<String> tables,
      boolean toCompare,
      Cancellation cancellation) {
    Warnings warnings = new Warnings(new LinkedHashSet<>());
    Clock clock = environment.clock();
    int connections = pipeline.connection().maxConnections();
    try (Deadline deadline = Deadline.none(pipeline.smartClosure(), clock, cancellation);
        Dispatcher dispatcher =
            new Dispatcher(
                new ThreadWorkers(connections, clock),
                environment.context(1, cancellation),
                connections)) {
      Setup setup = new Setup(pipeline, estate, dispatcher, deadline, () -> "", warnings);
      List<Sources.Discovery> found = setup.discover();
      found.forEach(database -> database.notices().forEach(warnings::onNotice));
      Inspector.Result result =
          Inspector.inspect(
              setup, tables, found.stream().map(Sources.Discovery::catalog).toList(), toCompare);
      return new Inspection(
          estate, clock.now(), result.captures(), result.tables(), List.copyOf(warnings.all()));
    }
  }

  public SqlSource source(Table table) {
    return estate.source(table.sourceId(at));
  }

  /** Empty if its source was not polled, as when its database is offline. */
  public Optional<CaptureWatch> capture(Table table) {
    return Optional.ofNullable(captures.get(table.sourceId(at)));
  }

  public TableReport report(Table table) {
    return table.report(capture(table).flatMap(CaptureWatch::head));
  }

  public Optional<TableDescription> description(Table table) {
    return source(table).description(table.destination());
  }
}
