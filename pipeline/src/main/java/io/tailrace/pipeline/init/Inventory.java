package io.tailrace.pipeline.init;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.BracketedNames;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.TableName;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.sqlserver.Diagnostics;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SetupScript;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The tables that a login sees in a database, and how ready each is. */
public record Inventory(
    ServerInfo server,
    List<Table> tables,
    List<CaptureInstance> instances,
    boolean readsCommitTimes) {

  public enum Cdc {
    OFF,
    /** Enabled, but the login lacks a grant. */
    NOT_READABLE,
    ON
  }

  public record Table(Diagnostics.Table surveyed, Cdc cdc) {
    public TableName name() {
      return surveyed.table().name();
    }
  }

  public static Inventory of(ConnectionSpec connection, Cancellation cancellation) {
    try (SqlServer source = new SqlServer(connection, SqlServer.RETRY_DELAY)) {
      return ThreadWorkers.call(
          cancellation, () -> read(source.catalog(cancellation), source.survey(cancellation)));
    }
  }

  /**
   * Keeps some of its tables.
   *
   * @param names as {@code SCHEMA.TABLE}, in which {@code *} stands for any text
   */
  public Inventory only(List<String> names) {
    for (String name : names) {
      if (tables.stream().noneMatch(table -> matches(name, table))) {
        throw new TailraceException(
            ErrorCode.INVALID_USAGE,
            "%s is no table of %s that the login can see.".formatted(name, server.database()),
            "Name one as SCHEMA.TABLE, such as %s.".formatted(tables.get(0).name()));
      }
    }
    return new Inventory(
        server,
        tables.stream()
            .filter(table -> names.stream().anyMatch(name -> matches(name, table)))
            .toList(),
        instances,
        readsCommitTimes);
  }

  /** The tables that have CDC, or can get it. */
  public List<Table> capturable() {
    return tables.stream().filter(table -> table.surveyed().obstacle().isEmpty()).toList();
  }

  /** Empty if nothing is left for a DBA to do. */
  public Optional<String> setupScript() {
    if (readsCommitTimes && capturable().stream().allMatch(table -> table.cdc() == Cdc.ON)) {
      return Optional.empty();
    }
    // All tables, since the grants may be for a login that has none yet.
    return Optional.of(
        new SetupScript(server, tables.stream().map(Table::surveyed).toList(), instances).text());
  }

  private boolean matches(String typed, Table table) {
    return Names.matches(
        String.join(".", BracketedNames.parts(typed)),
        table.name().toString(),
        server.caseSensitive());
  }

  private static Inventory read(SourceMetadata catalog, Diagnostics survey) {
    ServerInfo server = catalog.serverInfo();
    List<Diagnostics.Table> tables = survey.tables();
    if (tables.isEmpty()) {
      throw new TailraceException(
          ErrorCode.TABLE_NOT_FOUND,
          "The user %s sees no table in the database %s."
              .formatted(server.user(), server.database()),
          "Check databaseName in connection.url, or ask a DBA for SELECT on the tables.");
    }
    List<CaptureInstance> instances = server.cdcEnabled() ? catalog.list().instances() : List.of();
    Map<TableName, Boolean> readable = new HashMap<>();
    Set<CaptureInstance> granted = Set.copyOf(survey.readable(instances));
    instances.forEach(
        one -> readable.merge(one.source(), granted.contains(one), Boolean::logicalAnd));
    return new Inventory(
        server,
        tables.stream()
            .map(
                table ->
                    new Table(
                        table,
                        !table.table().tracked()
                            ? Cdc.OFF
                            : readable.getOrDefault(table.table().name(), false)
                                ? Cdc.ON
                                : Cdc.NOT_READABLE))
            .toList(),
        instances,
        server.cdcEnabled() && readsCommitTimes(catalog));
  }

  private static boolean readsCommitTimes(SourceMetadata catalog) {
    try {
      catalog.commitAfter(Lsn.ZERO, 1);
      return true;
    } catch (TailraceException failure) {
      if (failure.code() != ErrorCode.PERMISSION_MISSING) {
        throw failure;
      }
      return false;
    }
  }
}
