package io.tailrace.pipeline.init;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.BracketedNames;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.TableName;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.sqlserver.Diagnostics;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SetupScript;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The tables and views that a login sees in a database, and how ready each is. */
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

  /**
   * One of them.
   *
   * @param methods those that it has or can get, the best first
   */
  public record Table(Diagnostics.Table surveyed, Cdc cdc, List<ReplicationMethod> methods) {
    /**
     * What is on comes first. Then comes what the database uses, and then the method that sees
     * most.
     */
    static Table of(Diagnostics.Table table, Cdc cdc, boolean prefersTracking) {
      Stream<ReplicationMethod> open =
          Stream.of(ReplicationMethod.values())
              .filter(
                  method ->
                      switch (method) {
                        case CDC ->
                            table.obstacle().isEmpty()
                                && !(table.key().isEmpty() && table.hasLegacyLargeColumn());
                        case CHANGE_TRACKING -> table.hasPrimaryKey();
                        case CURSOR -> table.rowVersion().isPresent() && !table.key().isEmpty();
                        case FULL_TABLE -> true;
                      });
      return new Table(
          table,
          cdc,
          open.sorted(
                  Comparator.comparing(
                          (ReplicationMethod method) ->
                              !(method.hasCommonPosition() && table.table().offers(method)))
                      .thenComparing(method -> prefersTracking && method == ReplicationMethod.CDC))
              .toList());
    }

    public TableName name() {
      return surveyed.table().name();
    }

    public ReplicationMethod best() {
      return methods.get(0);
    }

    public boolean isView() {
      return surveyed.table().view();
    }

    boolean isReady() {
      return best() == ReplicationMethod.CDC
          ? cdc == Cdc.ON
          : best() != ReplicationMethod.CHANGE_TRACKING || surveyed.tracksReadably();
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

  /** A view repeats the rows of its tables, so it is taken only by name. */
  public Inventory withoutViews() {
    List<Table> stored = tables.stream().filter(table -> !table.isView()).toList();
    return new Inventory(server, stored.isEmpty() ? tables : stored, instances, readsCommitTimes);
  }

  /** Empty if nothing is left for a DBA to do. */
  public Optional<String> setupScript() {
    if (tables.stream()
        .allMatch(
            table ->
                table.isReady() && (readsCommitTimes || table.best() != ReplicationMethod.CDC))) {
      return Optional.empty();
    }
    // All tables, since the grants may be for a login that has none yet.
    Map<Diagnostics.Table, ReplicationMethod> methods = new LinkedHashMap<>();
    tables.forEach(table -> methods.put(table.surveyed(), table.best()));
    return Optional.of(new SetupScript(server, methods, instances).text());
  }

  private boolean matches(String typed, Table table) {
    return Names.matches(
        String.join(".", BracketedNames.parts(typed)),
        table.name().toString(),
        server.caseSensitive());
  }

  private static Inventory read(SourceMetadata catalog, Diagnostics survey) {
    ServerInfo server = catalog.serverInfo();
    List<Diagnostics.Table> tables =
        Stream.concat(survey.tables().stream(), survey.views().stream()).toList();
    boolean prefersTracking =
        !server.cdcEnabled()
            && (catalog.trackingRetention().isPresent()
                || tables.stream().anyMatch(table -> table.table().changeTracking()));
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
                    Table.of(
                        table,
                        !table.table().tracked()
                            ? Cdc.OFF
                            : readable.getOrDefault(table.table().name(), false)
                                ? Cdc.ON
                                : Cdc.NOT_READABLE,
                        prefersTracking))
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
