package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.sqlserver.schema.CapturedColumn;
import io.tailrace.sqlserver.schema.TableDescription;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table's columns as a query has them, which is settled at {@code load()}.
 *
 * @param chosen whether the option {@code columns} named them
 */
record QuerySchema(List<Column> columns, boolean chosen) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(QuerySchema.class);

  /**
   * One column.
   *
   * @param capturedName as the change table spells it
   * @param loadedType what it had at {@code load()}; null for a computed column, which is never
   *     read
   */
  record Column(StructField field, String capturedName, @Nullable DataType loadedType)
      implements Serializable {
    /** Whether a value of this type comes through no worse than those that the query began with. */
    boolean takes(DataType type) {
      return SparkTypes.holds(field.dataType(), type)
          || (loadedType != null && SparkTypes.holds(SparkTypes.of(loadedType), type));
    }
  }

  /** From the table's instances, oldest first. */
  static QuerySchema of(List<TableDescription> instances, Optional<StructType> chosen) {
    TableName table = instances.get(0).name();
    Map<String, List<SourceType>> types = new LinkedHashMap<>();
    Set<String> computed = new LinkedHashSet<>();
    for (TableDescription instance : instances) {
      for (CapturedColumn column : instance.captured()) {
        if (isComputed(instance, column)) {
          computed.add(column.name());
        } else {
          types.computeIfAbsent(column.name(), unused -> new ArrayList<>()).add(column.type());
        }
      }
    }
    computed.removeAll(types.keySet());
    List<Column> columns = new ArrayList<>();
    if (chosen.isPresent()) {
      for (StructField field : chosen.get().fields()) {
        columns.add(chosenColumn(table, field, types, computed));
      }
    } else {
      types.forEach(
          (name, both) -> {
            DataType type = typeOf(table, name, both);
            columns.add(
                new Column(
                    DataTypes.createStructField(name, SparkTypes.of(type), true), name, type));
          });
    }
    computed.stream()
        .filter(
            name ->
                chosen.isEmpty()
                    || columns.stream().anyMatch(column -> column.capturedName().equals(name)))
        .forEach(
            name ->
                LOG.warn(
                    "{}.{} is computed, and CDC stores NULL for it, so it is {}.",
                    table,
                    name,
                    chosen.isEmpty() ? "left out" : "always NULL"));
    requireOwnNames(table, columns);
    return new QuerySchema(List.copyOf(columns), chosen.isPresent());
  }

  /** With the metadata columns in front. */
  StructType struct(boolean withCommandId) {
    return new StructType(
        Stream.concat(
                Stream.of(Metadata.values())
                    .filter(
                        column ->
                            column != Metadata.CHUNK
                                && (withCommandId || column != Metadata.COMMAND_ID))
                    .map(Metadata::field),
                columns.stream().map(Column::field))
            .toArray(StructField[]::new));
  }

  QuerySchema only(Set<String> names) {
    return new QuerySchema(
        columns.stream().filter(column -> names.contains(column.field().name())).toList(), true);
  }

  /**
   * Those of the query's columns that an instance captures. Throws if one has outgrown its type.
   */
  List<StoredColumn> inChangeTable(TableDescription instance) {
    List<StoredColumn> read = new ArrayList<>();
    for (Column column : columns) {
      captured(instance, column)
          .ifPresent(
              captured ->
                  read.add(
                      stored(instance.name(), column, captured, captured.name(), captured.type())));
    }
    return read;
  }

  /** Those of the query's columns that the table still has. */
  List<StoredColumn> inSourceTable(List<TableDescription> instances) {
    TableDescription newest = instances.get(instances.size() - 1);
    List<StoredColumn> read = new ArrayList<>();
    for (Column column : columns) {
      instances.stream()
          .flatMap(instance -> captured(instance, column).stream())
          .reduce((older, newer) -> newer)
          .ifPresent(
              captured ->
                  newest
                      .column(captured.id())
                      .ifPresent(
                          source ->
                              read.add(
                                  stored(
                                      newest.name(),
                                      column,
                                      captured,
                                      source.name(),
                                      source.type()))));
    }
    return read;
  }

  /** What an instance captures and the query lacks. */
  List<String> lacking(TableDescription instance) {
    return instance.captured().stream()
        .filter(captured -> !isComputed(instance, captured))
        .map(CapturedColumn::name)
        .filter(name -> columns.stream().noneMatch(column -> column.capturedName().equals(name)))
        .toList();
  }

  private static Optional<CapturedColumn> captured(TableDescription instance, Column column) {
    return instance.captured().stream()
        .filter(
            captured ->
                captured.name().equals(column.capturedName()) && !isComputed(instance, captured))
        .findFirst();
  }

  private static StoredColumn stored(
      TableName table, Column column, CapturedColumn captured, String sourceName, SourceType now) {
    DataType type =
        now.deltaType()
            .filter(column::takes)
            .orElseThrow(
                () ->
                    Failures.schemaChanged(
                        "The column %s of %s is now %s, which the query's %s cannot hold."
                            .formatted(
                                captured.name(), table, now, column.field().dataType().sql())));
    return new StoredColumn(
        column.field().name(),
        type,
        captured.id(),
        sourceName,
        now,
        captured.ordinal(),
        false,
        StoredColumn.Status.LIVE);
  }

  private static boolean isComputed(TableDescription instance, CapturedColumn column) {
    return instance.column(column.id()).filter(SourceColumn::computed).isPresent();
  }

  private static Column chosenColumn(
      TableName table,
      StructField field,
      Map<String, List<SourceType>> types,
      Set<String> computed) {
    List<String> names = Stream.concat(types.keySet().stream(), computed.stream()).toList();
    String name =
        names.stream()
            .filter(field.name()::equals)
            .findFirst()
            .or(() -> names.stream().filter(field.name()::equalsIgnoreCase).findFirst())
            .orElseThrow(
                () ->
                    badColumn(
                        field,
                        "names a column that no instance of %s captures. They capture %s"
                            .formatted(table, String.join(", ", names))));
    // No source may give Spark a length to enforce.
    var declared =
        field.dataType() instanceof CharType || field.dataType() instanceof VarcharType
            ? DataTypes.StringType
            : field.dataType();
    DataType type = types.containsKey(name) ? typeOf(table, name, types.get(name)) : null;
    if (!CastColumn.supports(declared)
        || (type != null && !Cast.canAnsiCast(SparkTypes.of(type), declared))) {
      throw badColumn(field, "asks for a type to which this column cannot be cast");
    }
    return new Column(DataTypes.createStructField(field.name(), declared, true), name, type);
  }

  /** The newer instance's type, which must hold the older one's. */
  private static DataType typeOf(TableName table, String name, List<SourceType> oldestFirst) {
    List<DataType> types =
        oldestFirst.stream()
            .map(
                type ->
                    type.deltaType()
                        .orElseThrow(
                            () ->
                                new TailraceException(
                                    ErrorCode.COLUMN_UNSUPPORTED,
                                    "The column %s of %s is of the type %s, which Spark has no match for."
                                        .formatted(name, table, type),
                                    "List the other columns in the option columns.")))
            .toList();
    DataType newest = types.get(types.size() - 1);
    if (!SparkTypes.holds(SparkTypes.of(newest), types.get(0))) {
      throw new TailraceException(
          ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE,
          "The capture instances of %s have the column %s as %s and as %s, which cannot hold it."
              .formatted(table, name, oldestFirst.get(0), oldestFirst.get(1)),
          "Leave it out with the option columns until the older instance is dropped.");
    }
    return newest;
  }

  private static void requireOwnNames(TableName table, List<Column> columns) {
    Set<String> seen = new HashSet<>();
    for (Column column : columns) {
      if (Metadata.isReserved(column.field().name())) {
        throw new TailraceException(
            ErrorCode.NAME_COLLISION,
            "The column %s of %s has the name of a metadata column."
                .formatted(column.field().name(), table),
            "List the other columns in the option columns.");
      }
      if (!seen.add(column.capturedName())) {
        throw badColumn(column.field(), "names that column twice");
      }
    }
  }

  private static IllegalArgumentException badColumn(StructField field, String problem) {
    return Options.bad("columns", field.toDDL(), problem);
  }
}
