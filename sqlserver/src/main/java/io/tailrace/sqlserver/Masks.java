package io.tailrace.sqlserver;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.StoredColumn;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Dynamic data masking gives a login without {@code UNMASK} placeholders and no error. Masks and
 * grants can change at any time, so each read asks about them in its own round trip.
 */
public record Masks(List<Masks.Column> columns) {

  record Column(int objectId, String object, String name) {}

  /** Before SQL Server 2022, the permission exists only for a whole database. */
  private static final String QUERY =
      """
      SELECT object_id, OBJECT_NAME(object_id), name FROM sys.columns
      WHERE object_id IN (%s) AND is_masked = 1 AND 1 <> ISNULL(CASE
        WHEN CAST(SERVERPROPERTY('ProductMajorVersion') AS int) >= 16 OR CAST(SERVERPROPERTY('EngineEdition') AS int) IN (5, 8)
        THEN HAS_PERMS_BY_NAME(QUOTENAME(OBJECT_SCHEMA_NAME(object_id)) + '.' + QUOTENAME(OBJECT_NAME(object_id)), 'OBJECT', 'UNMASK', QUOTENAME(name), 'COLUMN')
        ELSE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') END, 0);""";

  /** Takes expressions for the ids of some tables, with commas between them. */
  static String query(String objectIds) {
    return QUERY.formatted(objectIds);
  }

  static Masks read(Results results) throws SQLException {
    return new Masks(
        results.list(row -> new Column(row.getInt(1), row.getString(2), row.getString(3))));
  }

  List<String> ofTable(int objectId) {
    return names(column -> column.objectId() == objectId);
  }

  List<String> ofChanges(String instance) {
    return names(column -> column.object().equalsIgnoreCase(instance + "_CT"));
  }

  /** Throws if one of the columns that are read is among the masked. */
  public static void requireClear(
      TableName table, Stream<StoredColumn> read, List<String> masked, @Nullable String user) {
    requireClear(
        table,
        read.map(StoredColumn::sourceName).filter(masked::contains).distinct().toList(),
        user);
  }

  /** Throws if there is any such column. */
  public static void requireClear(TableName table, List<String> names, @Nullable String user) {
    if (!names.isEmpty()) {
      throw new TailraceException(
          ErrorCode.PERMISSION_MISSING,
          problem(table, names) + ", so the login would read placeholders.",
          cure(user));
    }
  }

  public static String problem(TableName table, List<String> columns) {
    return "Dynamic data masking hides %s of %s".formatted(String.join(", ", columns), table);
  }

  public static String cure(@Nullable String user) {
    return "Name each such column in exclude_columns, or ask a DBA to run: "
        + Grants.grant("UNMASK", user);
  }

  private List<String> names(Predicate<Column> wanted) {
    return columns.stream().filter(wanted).map(Column::name).toList();
  }
}
