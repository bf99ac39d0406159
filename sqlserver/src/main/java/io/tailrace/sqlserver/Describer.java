package io.tailrace.sqlserver;

import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.CapturedColumn;
import io.tailrace.sqlserver.schema.ComputedColumn;
import io.tailrace.sqlserver.schema.Concealment;
import io.tailrace.sqlserver.schema.TableDescription;
import io.tailrace.sqlserver.schema.UniqueIndex;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads the columns and keys of tables. It keeps to the procedures and to the {@code sys} views,
 * because the least grants do not cover the metadata tables in schema {@code cdc}.
 */
record Describer(Queries queries) {
  private record Owned<T>(int objectId, T value) {}

  private record IndexColumn(
      String index, boolean primary, boolean clustered, boolean unique, int columnId) {}

  private record Size(long rows, int partitions, LocalDateTime modified) {}

  private record Captured(int id, int ordinal, String name) {}

  /** A table or view, and the instance through which it is read. */
  private record Subject(
      TableName name, int objectId, LocalDateTime modified, Optional<CaptureInstance> capture) {
    static Subject of(CaptureInstance instance) {
      return new Subject(
          instance.source(), instance.sourceObjectId(), instance.created(), Optional.of(instance));
    }

    static Subject of(ObjectState object) {
      return new Subject(object.name(), object.id(), object.modified(), Optional.empty());
    }
  }

  Map<CaptureInstance, TableDescription> describe(List<CaptureInstance> instances) {
    List<Subject> subjects = instances.stream().map(Subject::of).toList();
    return byKey(
        instances,
        queries.read(Queries.CATALOG, batch(subjects), results -> read(subjects, results)));
  }

  Map<CaptureInstance, TableDescription> describeUnlessBlocked(List<CaptureInstance> instances) {
    List<Subject> subjects = instances.stream().map(Subject::of).toList();
    return byKey(
        instances, unlessBlocked(subjects, batch(subjects), results -> read(subjects, results)));
  }

  Map<ObjectState, TableDescription> describeObjects(List<ObjectState> objects) {
    List<Subject> subjects = objects.stream().map(Subject::of).toList();
    // Its queries run one after another, and the last shows that they all spoke of one table.
    SqlBatch batch =
        batch(subjects).add(ObjectStates.query(ids(objects.stream().map(ObjectState::id))));
    return byKey(
        objects,
        unlessBlocked(
            subjects,
            batch,
            results -> {
              List<TableDescription> described = read(subjects, results);
              ObjectStates.requireUnaltered(objects, results, queries);
              return described;
            }));
  }

  private List<TableDescription> unlessBlocked(
      List<Subject> subjects, SqlBatch batch, Queries.Reading<List<TableDescription>> reading) {
    return queries
        .unlessBlocked(batch.statements(), reading)
        .orElseThrow(() -> SourceErrors.blocked(subjects.get(0).name()));
  }

  private static <K> Map<K, TableDescription> byKey(
      List<K> keys, List<TableDescription> described) {
    return IntStream.range(0, keys.size())
        .boxed()
        .collect(Collectors.toMap(keys::get, described::get, (one, same) -> one));
  }

  private static SqlBatch batch(List<Subject> subjects) {
    List<CaptureInstance> instances =
        subjects.stream().flatMap(subject -> subject.capture().stream()).toList();
    String sources = ids(subjects.stream().map(Subject::objectId));
    String withChangeTables =
        ids(
            Stream.concat(
                subjects.stream().map(Subject::objectId),
                instances.stream().map(CaptureInstance::objectId)));
    // An alias type has its base type's system id. CLR types all share 240, and differ by name.
    SqlBatch batch =
        SqlBatch.of(
                """
            SELECT object_id, column_id, name,
              TYPE_NAME(CASE WHEN system_type_id = 240 OR user_type_id < 256 THEN user_type_id ELSE system_type_id END),
              max_length, [precision], scale, collation_name, is_nullable, is_computed
            FROM sys.columns WHERE object_id IN (%1$s) ORDER BY object_id, column_id;
            SELECT i.object_id, i.name, i.is_primary_key, i.index_id, i.is_unique, c.column_id
            FROM sys.indexes AS i
            JOIN sys.index_columns AS c ON c.object_id = i.object_id AND c.index_id = i.index_id
            WHERE i.object_id IN (%2$s) AND (i.is_unique = 1 OR i.index_id = 1) AND i.has_filter = 0 AND i.is_disabled = 0
              AND i.is_hypothetical = 0 AND c.key_ordinal > 0
            ORDER BY i.object_id, i.index_id, c.key_ordinal;
            SELECT p.object_id, SUM(p.[rows]), COUNT(*), MAX(o.modify_date)
            FROM sys.partitions AS p JOIN sys.objects AS o ON o.object_id = p.object_id
            WHERE p.object_id IN (%2$s) AND o.object_id IN (%2$s) AND p.index_id IN (0, 1) GROUP BY p.object_id;
                SELECT object_id, column_id, COLUMNPROPERTY(object_id, name, 'IsDeterministic'), definition
                FROM sys.computed_columns WHERE object_id IN (%2$s);"""
                    .formatted(withChangeTables, sources))
            .add(Masks.query(withChangeTables))
            .add(RowSecurity.policies(sources))
            .add("SELECT %s;".formatted(RowSecurity.SEES_POLICIES));
    for (CaptureInstance instance : instances) {
      batch.add(
          "EXEC sys.sp_cdc_get_captured_columns @capture_instance = %s;"
              .formatted(SqlBatch.text(instance.name())));
      batch.add(
          "SELECT ISNULL(%s, 0);"
              .formatted(SqlBatch.objectId(SqlBatch.changeTable(instance.name()))));
    }
    return batch;
  }

  private List<TableDescription> read(List<Subject> subjects, Results results) throws SQLException {
    Map<Integer, List<SourceColumn>> columns = byObject(results, Describer::column);
    Map<Integer, List<IndexColumn>> indexes =
        byObject(
            results,
            row ->
                new IndexColumn(
                    row.getString(2),
                    row.getBoolean(3),
                    row.getInt(4) == 1,
                    row.getBoolean(5),
                    row.getInt(6)));
    Map<Integer, List<Size>> sizes =
        byObject(
            results,
            row -> new Size(row.getLong(2), row.getInt(3), row.getObject(4, LocalDateTime.class)));
    Map<Integer, List<ComputedColumn>> computed =
        byObject(
            results,
            row ->
                new ComputedColumn(
                    row.getInt(2), row.getInt(3) == 1, Optional.ofNullable(row.getString(4))));
    Masks masks = Masks.read(results);
    Map<Integer, List<String>> policies = byObject(results, row -> row.getString(2));
    boolean seesPolicies = results.row().getInt(1) == 1;

    List<TableDescription> described = new ArrayList<>();
    for (Subject subject : subjects) {
      int source = subject.objectId();
      List<SourceColumn> own = columns.getOrDefault(source, List.of());
      CaptureInstance instance = subject.capture().orElse(null);
      List<CapturedColumn> carried =
          instance == null
              ? own.stream()
                  .map(
                      column ->
                          new CapturedColumn(
                              column.id(), column.id(), column.name(), column.type()))
                  .toList()
              : captured(instance, columns.getOrDefault(instance.objectId(), List.of()), results);
      Size size = sizes.getOrDefault(source, List.of(new Size(0, 1, subject.modified()))).get(0);
      List<IndexColumn> keys = indexes.getOrDefault(source, List.of());
      described.add(
          new TableDescription(
              subject.name(),
              source,
              subject.capture(),
              own,
              carried,
              uniqueIndexes(keys),
              keys.stream().filter(IndexColumn::clustered).map(IndexColumn::columnId).toList(),
              size.rows(),
              size.partitions() > 1,
              size.modified(),
              new Concealment(
                  masks.ofTable(source),
                  instance == null ? List.of() : masks.ofTable(instance.objectId()),
                  policies.getOrDefault(source, List.of()).stream().findFirst(),
                  seesPolicies),
              computed.getOrDefault(source, List.of())));
    }
    return described;
  }

  private List<CapturedColumn> captured(
      CaptureInstance instance, List<SourceColumn> changeTable, Results results)
      throws SQLException {
    List<Captured> captured =
        results.list(
            row ->
                new Captured(
                    row.getInt("column_id"),
                    row.getInt("column_ordinal"),
                    row.getString("column_name")));
    requireSameInstance(instance, results.row().getInt(1), !changeTable.isEmpty());
    return withTypes(instance, captured, changeTable);
  }

  /**
   * The views are asked by id and the procedure by name, which a later instance can have taken. An
   * instance that is still there after them all shows that they spoke of one table.
   *
   * @param idNow of the change table with its name; 0 if the login sees none
   */
  private void requireSameInstance(CaptureInstance instance, int idNow, boolean wasSeen) {
    if (idNow != instance.objectId() && (idNow != 0 || wasSeen)) {
      throw replaced(instance);
    }
    if (!wasSeen) {
      throw queries.connections().errors().hidden(SqlBatch.changeTable(instance.name()));
    }
  }

  private static SchemaDrift replaced(CaptureInstance instance) {
    return new SchemaDrift("the change table of " + instance.name() + " was replaced");
  }

  /** The change table's own types, which follow an ALTER COLUMN only once capture reaches it. */
  private static List<CapturedColumn> withTypes(
      CaptureInstance instance, List<Captured> captured, List<SourceColumn> changeTable) {
    Map<String, SourceType> types = new HashMap<>();
    changeTable.forEach(column -> types.put(column.name(), column.type()));
    List<CapturedColumn> columns = new ArrayList<>();
    for (Captured column : captured) {
      SourceType type = types.get(column.name());
      if (type == null) {
        throw replaced(instance);
      }
      columns.add(new CapturedColumn(column.id(), column.ordinal(), column.name(), type));
    }
    columns.sort(Comparator.comparingInt(CapturedColumn::ordinal));
    return columns;
  }

  private static SourceColumn column(ResultSet row) throws SQLException {
    int id = row.getInt(2);
    String name = row.getString(3);
    String type = Objects.requireNonNullElse(row.getString(4), "unknown").toLowerCase(Locale.ROOT);
    return new SourceColumn(
        id,
        name,
        new SourceType(type, row.getInt(5), row.getInt(6), row.getInt(7)),
        row.getString(8),
        row.getBoolean(9),
        row.getBoolean(10));
  }

  private static List<UniqueIndex> uniqueIndexes(List<IndexColumn> columns) {
    return columns.stream()
        .filter(IndexColumn::unique)
        .collect(Collectors.groupingBy(IndexColumn::index, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            index ->
                new UniqueIndex(
                    index.get(0).index(),
                    index.get(0).primary(),
                    index.stream().map(IndexColumn::columnId).toList()))
        .toList();
  }

  private static <T> Map<Integer, List<T>> byObject(Results results, Results.RowReader<T> reader)
      throws SQLException {
    return results.list(row -> new Owned<>(row.getInt(1), reader.from(row))).stream()
        .collect(
            Collectors.groupingBy(
                Owned::objectId, Collectors.mapping(Owned::value, Collectors.toList())));
  }

  private static String ids(Stream<Integer> ids) {
    return ids.distinct().map(String::valueOf).collect(Collectors.joining(", "));
  }
}
