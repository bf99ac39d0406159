package io.tailrace.pipeline.update;

import io.tailrace.core.closure.CaptureWatch;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.Warning;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Source;
import io.tailrace.engine.coordinator.Deadline;
import io.tailrace.engine.coordinator.Inspector;
import io.tailrace.engine.coordinator.Observer;
import io.tailrace.engine.coordinator.Setup;
import io.tailrace.engine.dispatch.Dispatcher;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.engine.table.Table;
import io.tailrace.engine.table.TableReport;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.cdc.CdcSource;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What an update would find now. It takes no lock, reads no row and writes nothing.
 *
 * @param source as the inspection left it, with what it knows of the server and the tables
 * @param warnings those that the update would give
 */
public record Inspection(
    CdcSource source, CaptureWatch capture, List<Table> tables, List<Warning> warnings) {
  private record Warnings(Set<Warning> all) implements Observer {
    @Override
    public void onNotice(Notice notice) {
      if (notice instanceof Warning warning) {
        all.add(warning);
      }
    }
  }

  /**
   * Inspects a pipeline, and sets the database's zone.
   *
   * @param tables source tables as {@code SCHEMA.TABLE}; empty for all
   * @throws TailraceException for what would fail the update as a whole
   */
  public static Inspection of(
      PipelineSpec pipeline,
      Environment environment,
      SqlServer database,
      List<String> tables,
      Cancellation cancellation) {
    return inspect(pipeline, environment, database, tables, false, cancellation);
  }

  /** As {@link #of}, but a table that another program has changed is not stopped for that. */
  public static Inspection toCompare(
      PipelineSpec pipeline,
      Environment environment,
      SqlServer database,
      List<String> tables,
      Cancellation cancellation) {
    return inspect(pipeline, environment, database, tables, true, cancellation);
  }

  private static Inspection inspect(
      PipelineSpec pipeline,
      Environment environment,
      SqlServer database,
      List<String> tables,
      boolean toCompare,
      Cancellation cancellation) {
    CdcSource source = CdcSource.toInspect(pipeline, database);
    Warnings warnings = new Warnings(new LinkedHashSet<>());
    Clock clock = environment.clock();
    try (Deadline deadline = Deadline.none(pipeline.smartClosure(), clock, cancellation);
        Dispatcher dispatcher =
            new Dispatcher(
                new ThreadWorkers(1, clock), environment.context(source, 1, cancellation), 1)) {
      Setup setup = new Setup(pipeline, source, dispatcher, deadline, () -> "", warnings);
      Source.Discovery discovery = setup.discover();
      discovery.notices().forEach(warnings::onNotice);
      Inspector.Result found = Inspector.inspect(setup, tables, discovery.catalog(), toCompare);
      return new Inspection(source, found.capture(), found.tables(), List.copyOf(warnings.all()));
    }
  }

  public TableReport report(Table table) {
    return table.report(capture.head());
  }

  public Optional<TableDescription> description(Table table) {
    return source.description(table.destination());
  }
}
