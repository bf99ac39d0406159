package io.tailrace.sqlserver;

import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.spi.PerKey;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks tables and views up by name and by id, which no DDL on another table can block. */
public final class ObjectStates {
  /** So many are named in one statement. */
  private static final int GROUP = 250;

  /** A name, and the id that it had; 0 if it is new to the pipeline. */
  public record Wanted(TableName name, int id) {}

  /**
   * What the database showed.
   *
   * @param now before its version was taken
   * @param version of change tracking, taken after the objects; null if the database has none
   * @param objects those that exist. A table that is being altered fails with TABLE_NOT_READY
   */
  public record Look(
      Instant now,
      @Nullable Long version,
      Optional<DatabaseIdentity> identity,
      PerKey<Wanted, List<ObjectState>> objects) {}

  private final Queries queries;

  ObjectStates(Queries queries) {
    this.queries = queries;
  }

  /** One round trip, unless a table is locked. */
  public Look look(List<Wanted> wanted, boolean seesIdentity) {
    return lookUnlessBlocked(wanted, seesIdentity)
        .orElseGet(
            () -> {
              PerKey<Wanted, List<ObjectState>> objects =
                  Queries.isolating(
                      wanted,
                      part ->
                          lookUnlessBlocked(part, false)
                              .orElseThrow(() -> SourceErrors.blocked(part.get(0).name()))
                              .objects()
                              .values());
              Look last =
                  queries.read(
                      Queries.CATALOG,
                      SqlBatch.of(database(seesIdentity)),
                      results -> read(List.of(), seesIdentity, results));
              return new Look(last.now(), last.version(), last.identity(), objects);
            });
  }

  /** Selects the objects with these ids, for {@link #objects}. */
  static String query(String ids) {
    return """
        SELECT o.object_id, SCHEMA_NAME(o.schema_id), o.name, o.type, o.create_date, o.modify_date, t.begin_version,
          CHANGE_TRACKING_MIN_VALID_VERSION(o.object_id)
        FROM sys.objects AS o LEFT JOIN (
          SELECT object_id, begin_version FROM sys.change_tracking_tables WHERE object_id IN (%s)
        ) AS t ON t.object_id = o.object_id
        WHERE o.object_id IN (%1$s) AND o.type IN ('U', 'V');"""
        .formatted(ids);
  }

  static List<ObjectState> objects(Results results, Queries queries) throws SQLException {
    return results.list(
        row -> {
          Long begin = row.getObject(7, Long.class);
          return new ObjectState(
              queries.tableName(row.getString(2), row.getString(3)),
              row.getInt(1),
              row.getString(4).startsWith("V"),
              row.getObject(5, LocalDateTime.class),
              row.getObject(6, LocalDateTime.class),
              begin == null ? null : new ObjectState.Tracking(begin, row.getObject(8, Long.class)));
        });
  }

  /** Selects the object that has a table's name now, for {@link #same}. */
  static String query(ObjectState table) {
    return query(SqlBatch.objectId(SqlBatch.name(table.name())));
  }

  /**
   * The table as it is now. It throws unless that is the same one, with no DDL or truncation since.
   */
  static ObjectState same(ObjectState table, Results results, Queries queries) throws SQLException {
    return objects(results, queries).stream()
        .filter(
            now ->
                now.id() == table.id()
                    && now.modified().equals(table.modified())
                    && begin(now).equals(begin(table)))
        .findFirst()
        .orElseThrow(
            () -> new SchemaDrift("%s was altered, truncated or replaced".formatted(table.name())));
  }

  /** It throws unless the next result has each of these objects, with no DDL since. */
  static void requireUnaltered(List<ObjectState> known, Results results, Queries queries)
      throws SQLException {
    Map<Integer, LocalDateTime> modified = new HashMap<>();
    objects(results, queries).forEach(now -> modified.put(now.id(), now.modified()));
    for (ObjectState table : known) {
      if (!table.modified().equals(modified.get(table.id()))) {
        throw new SchemaDrift("%s was altered or replaced".formatted(table.name()));
      }
    }
  }

  /** Selects the clock, the version and the identity, for {@link #read}. */
  static String database(boolean seesIdentity) {
    return "SELECT SYSDATETIMEOFFSET(); SELECT CHANGE_TRACKING_CURRENT_VERSION();"
        + (seesIdentity ? " " + SourceMetadata.IDENTITY : "");
  }

  static Look database(boolean seesIdentity, Results results) throws SQLException {
    Instant now = results.row().getObject(1, OffsetDateTime.class).toInstant();
    Long version = results.row().getObject(1, Long.class);
    return new Look(
        now,
        version,
        seesIdentity
            ? results.list(SourceMetadata::identity).stream().findFirst()
            : Optional.empty(),
        new PerKey<>(new HashMap<>(), Map.of()));
  }

  private static Optional<Long> begin(ObjectState table) {
    return Optional.ofNullable(table.tracking()).map(ObjectState.Tracking::begin);
  }

  private Optional<Look> lookUnlessBlocked(List<Wanted> wanted, boolean seesIdentity) {
    StringJoiner statements = new StringJoiner("\n");
    for (int from = 0; from < wanted.size(); from += GROUP) {
      statements.add(
          query(
              wanted.stream()
                  .skip(from)
                  .limit(GROUP)
                  .map(one -> one.id() + ", " + SqlBatch.objectId(SqlBatch.name(one.name())))
                  .collect(Collectors.joining(", "))));
    }
    return queries.unlessBlocked(
        statements.add(database(seesIdentity)).toString(),
        results -> read(wanted, seesIdentity, results));
  }

  private Look read(List<Wanted> wanted, boolean seesIdentity, Results results)
      throws SQLException {
    Map<Wanted, List<ObjectState>> found = new HashMap<>();
    for (int from = 0; from < wanted.size(); from += GROUP) {
      List<ObjectState> objects = objects(results, queries);
      wanted.stream()
          .skip(from)
          .limit(GROUP)
          .forEach(
              one ->
                  found.put(
                      one,
                      objects.stream()
                          .filter(
                              object ->
                                  object.id() == one.id()
                                      || object.name().sameAs(one.name(), false))
                          .toList()));
    }
    Look database = database(seesIdentity, results);
    database.objects().values().putAll(found);
    return database;
  }
}
