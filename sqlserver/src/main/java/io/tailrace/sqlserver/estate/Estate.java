package io.tailrace.sqlserver.estate;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.model.TableName;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.core.spi.Sources;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceDatabase;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.SqlSource;
import io.tailrace.sqlserver.cdc.CdcErrors;
import io.tailrace.sqlserver.cdc.CdcReader;
import io.tailrace.sqlserver.cdc.CdcSource;
import io.tailrace.sqlserver.direct.CursorSource;
import io.tailrace.sqlserver.direct.DirectReader;
import io.tailrace.sqlserver.direct.FullTableSource;
import io.tailrace.sqlserver.direct.Pace;
import io.tailrace.sqlserver.direct.TrackingSource;
import io.tailrace.sqlserver.schema.SharedNames;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The databases that a pipeline's items name, on one server and within one limit on connections.
 */
public final class Estate implements Sources, AutoCloseable {
  private static final Duration COLUMN_NAMES_LAST = Duration.ofMinutes(1);

  private final PipelineSpec pipeline;
  private final SqlServer home;
  private final Clock clock;
  private final Pace pace;
  private final SharedNames sharedNames;
  private final Map<String, SourceDatabase> databases = new ConcurrentHashMap<>();
  private final Map<SourceId, SqlSource> sources = new ConcurrentHashMap<>();

  /** By name, as the server last listed them. */
  private volatile Map<String, String> states = Map.of();

  private Map<TableName, List<String>> columnNames = Map.of();
  private Duration columnsListedAt = Duration.ZERO;

  /** It closes the connections with itself. */
  public Estate(PipelineSpec pipeline, SqlServer home, Clock clock, Pace pace) {
    this.pipeline = pipeline;
    this.home = home;
    this.clock = clock;
    this.pace = pace;
    this.sharedNames = new SharedNames(pipeline.objects());
  }

  @Override
  public boolean areMany() {
    return pipeline.readsManyDatabases();
  }

  /**
   * A name is tried even if it is not listed, since Azure SQL Database lists others only in master.
   */
  @Override
  public List<String> databases(Cancellation cancellation) {
    if (!areMany()) {
      return List.of("");
    }
    states = home.catalog(cancellation).databases();
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (ObjectSpec item : pipeline.objects()) {
      String named =
          Objects.requireNonNullElse(
              item.sourceCatalog(), pipeline.connection().database().orElse(""));
      List<String> listed =
          states.keySet().stream().filter(name -> Names.matches(named, name, false)).toList();
      names.addAll(listed.isEmpty() && !item.hasCatalogPattern() ? List.of(named) : listed);
    }
    if (names.isEmpty()) {
      throw new TailraceException(
          ErrorCode.TABLE_NOT_FOUND,
          "No database at %s matches a source_catalog.".formatted(pipeline.connection().address()),
          "Correct the pattern. On Azure SQL Database, name master in connection.url, since only there are the others listed.");
    }
    return List.copyOf(names);
  }

  @Override
  public Discovery discover(String name, Cancellation cancellation) {
    if (!areMany()) {
      Discovery found = database(name).discover(cancellation);
      requireSomeMethod(database(name).server(), found.catalog());
      return found;
    }
    try {
      String state = states.getOrDefault(name, "ONLINE");
      if (!state.equals("ONLINE")) {
        throw new TailraceException(
            ErrorCode.SERVER_UNREACHABLE,
            "The database %s is %s."
                .formatted(name, state.toLowerCase(Locale.ROOT).replace('_', ' ')),
            "Run again once it is back; nothing was lost.");
      }
      return database(name).discover(cancellation);
    } catch (TailraceException | SchemaDrift failure) {
      return new Discovery(SourceCatalog.failed(name, TailraceException.of(failure)), List.of());
    }
  }

  @Override
  public SqlSource source(SourceId id) {
    SourceDatabase database = database(id.database());
    return sources.computeIfAbsent(
        id,
        unused ->
            switch (id.method()) {
              case CDC -> new CdcSource(pipeline, database, pace != Pace.LOOK);
              case CHANGE_TRACKING -> new TrackingSource(pipeline, database);
              case CURSOR -> new CursorSource(pipeline, database, id, clock, pace);
              case FULL_TABLE -> new FullTableSource(pipeline, database, id, clock, pace);
            });
  }

  /** Takes its name as a table's name has it. */
  public SourceDatabase database(String name) {
    return databases.computeIfAbsent(
        name,
        unused ->
            new SourceDatabase(
                name.isEmpty() ? home : home.inDatabase(name),
                name,
                sharedNames,
                this::columnNames));
  }

  /** The database of the connection's own URL. */
  public SqlServer home() {
    return home;
  }

  /** The reads of a method, for another process. */
  public static SourceReader reader(SqlServer database, ReplicationMethod method) {
    return method == ReplicationMethod.CDC
        ? new CdcReader(database)
        : new DirectReader(database, method);
  }

  @Override
  public void close() {
    databases.values().forEach(database -> database.sql().close());
    home.close();
  }

  /** Every table that shares a misspelt name asks, so an answer is kept for a while. */
  private synchronized Map<TableName, List<String>> columnNames(Cancellation cancellation) {
    if (columnNames.isEmpty()
        || clock.ticks().minus(columnsListedAt).compareTo(COLUMN_NAMES_LAST) > 0) {
      Map<TableName, List<String>> names = new HashMap<>();
      databases.values().stream()
          .filter(SourceDatabase::isDiscovered)
          .forEach(database -> names.putAll(database.sql().catalog(cancellation).columnNames()));
      columnNames = names;
      columnsListedAt = clock.ticks();
    }
    return columnNames;
  }

  /**
   * A pipeline that could only read by CDC fails as a whole, with one message, where that is off.
   */
  private void requireSomeMethod(ServerInfo server, SourceCatalog catalog) {
    if (!server.cdcEnabled()
        && pipeline.objects().stream()
            .allMatch(
                item ->
                    item.methods().get(0) == ReplicationMethod.CDC
                        && catalog.tables().stream()
                            .noneMatch(
                                table ->
                                    item.covers(table.name(), catalog.caseSensitive())
                                        && (item.methods().stream().anyMatch(table::offers)
                                            || (table.view() && item.sourceTable() != null))))) {
      throw CdcErrors.databaseNotTracked(server);
    }
  }
}
