package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.TypeFacts;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The procedures that describe instances to a login that cannot read the metadata tables. */
final class HelpProcedures {
  private static final String NAMES =
      "source_schema sysname, source_table sysname, capture_instance sysname,";
  private static final Shape INSTANCES =
      new Shape(
          NAMES
              + """
              object_id int, source_object_id int, start_lsn binary(10), end_lsn binary(10),
              supports_net_changes bit, has_drop_pending bit, role_name sysname, index_name sysname,
              filegroup_name sysname, create_date datetime, index_column_list nvarchar(max),
              captured_column_list nvarchar(max)""");
  private static final Shape COLUMNS =
      new Shape(
          NAMES
              + """
              column_name sysname, column_id int, column_ordinal int, data_type sysname,
              character_maximum_length int, numeric_precision tinyint,
              numeric_precision_radix smallint, numeric_scale int, datetime_precision smallint""");
  private static final Shape DDL =
      new Shape(
          NAMES
              + "required_column_update bit, ddl_command nvarchar(max), ddl_lsn binary(10), ddl_time datetime");

  private HelpProcedures() {}

  static Map<String, Procedure> procedures() {
    return Map.of(
        "sp_cdc_help_change_data_capture",
        listing(
            "@source_schema sysname = NULL, @source_name sysname = NULL",
            INSTANCES,
            HelpProcedures::instances),
        "sp_cdc_get_captured_columns",
        listing("@capture_instance sysname", COLUMNS, HelpProcedures::columns),
        "sp_cdc_get_ddl_history",
        listing("@capture_instance sysname", DDL, HelpProcedures::history));
  }

  private static Procedure listing(
      String parameters,
      Shape shape,
      BiFunction<Caller, Arguments, List<@Nullable Object[]>> list) {
    return Procedure.of(
        parameters,
        (caller, arguments) -> {
          CdcErrors.requireEnabled(caller);
          List<@Nullable Object[]> rows = new ArrayList<>();
          caller.work().atomically(transaction -> rows.addAll(list.apply(caller, arguments)));
          caller.work().result(shape.columns(caller.catalog().collation()), rows);
        });
  }

  private static List<@Nullable Object[]> instances(Caller caller, Arguments arguments) {
    Metadata metadata = Metadata.of(caller);
    boolean named = arguments.text("@source_name") != null;
    if (named != (arguments.text("@source_schema") != null)) {
      throw new SqlError(22972, "Pass both @source_schema and @source_name, or neither.");
    }
    List<Instance> instances = metadata.instances();
    if (named) {
      Table source = CdcErrors.source(caller, arguments);
      instances = metadata.instancesOf(source);
      if (instances.isEmpty()) {
        throw CdcErrors.notTracked(source);
      }
    }
    List<@Nullable Object[]> rows = new ArrayList<>();
    String keyList = null;
    for (Instance instance : instances) {
      Table source = caller.database().table(instance.sourceId());
      List<String> columns =
          metadata.columns(instance).stream().map(Instance.Captured::name).toList();
      // No columns means that the instance was disabled a moment ago.
      if (source == null || columns.isEmpty() || !instance.isReadableBy(caller, metadata)) {
        continue;
      }
      // An instance without a key shows the list of the row before it, as on a real server.
      if (instance.indexName() != null || named) {
        keyList = instance.indexName() == null ? null : bracketed(metadata.keyNames(instance));
      }
      rows.add(
          Shape.row(
              source.schema().name(),
              source.name(),
              instance.name(),
              instance.objectId(),
              instance.sourceId(),
              instance.startLsn(),
              null,
              instance.netChanges(),
              null,
              instance.role(),
              instance.indexName(),
              instance.filegroup(),
              instance.createdAt(),
              keyList,
              bracketed(columns)));
    }
    return rows;
  }

  private static List<@Nullable Object[]> columns(Caller caller, Arguments arguments) {
    Metadata metadata = Metadata.of(caller);
    Instance instance = readable(caller, metadata, arguments);
    Table source = source(caller, instance);
    List<Column> stored = metadata.changeTable(instance).definition().columns();
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Instance.Captured column : metadata.columns(instance)) {
      SqlType type = stored.get(column.position()).type();
      TypeFacts facts = TypeFacts.of(type);
      rows.add(
          Shape.row(
              source.schema().name(),
              source.name(),
              instance.name(),
              column.name(),
              column.columnId(),
              column.ordinal(),
              column.typeName(),
              facts.characters(),
              facts.precision(),
              facts.radix(),
              facts.scale(),
              facts.timePrecision()));
    }
    return rows;
  }

  private static List<@Nullable Object[]> history(Caller caller, Arguments arguments) {
    Metadata metadata = Metadata.of(caller);
    Instance instance = readable(caller, metadata, arguments);
    Table source = source(caller, instance);
    return metadata.rows(CdcTable.DDL_HISTORY, instance).stream()
        .map(
            row ->
                Shape.row(
                    source.schema().name(),
                    source.name(),
                    instance.name(),
                    row[2],
                    row[3],
                    row[4],
                    row[5]))
        .toList();
  }

  private static Instance readable(Caller caller, Metadata metadata, Arguments arguments) {
    String name = CdcErrors.required(arguments, "@capture_instance");
    return metadata
        .instance(name)
        .filter(instance -> instance.isReadableBy(caller, metadata))
        .orElseThrow(() -> CdcErrors.noInstance(name));
  }

  private static Table source(Caller caller, Instance instance) {
    return Optional.ofNullable(caller.database().table(instance.sourceId()))
        .orElseThrow(() -> CdcErrors.noInstance(instance.name()));
  }

  private static String bracketed(List<String> names) {
    return names.stream()
        .map(name -> "[" + name.replace("]", "]]") + "]")
        .collect(Collectors.joining(", "));
  }
}
