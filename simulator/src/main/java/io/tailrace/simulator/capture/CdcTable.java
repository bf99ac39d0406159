package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The metadata tables of the schema cdc. Each is clustered on the column that it is read by. */
enum CdcTable {
  CHANGE_TABLES(
      List.of(1),
      """
      object_id int NOT NULL, version int, source_object_id int, capture_instance sysname NOT NULL,
      start_lsn binary(10), end_lsn binary(10), supports_net_changes bit, has_drop_pending bit,
      role_name sysname, index_name sysname, filegroup_name sysname, create_date datetime,
      partition_switch bit NOT NULL"""),
  CAPTURED_COLUMNS(
      List.of(1, 5),
      """
      object_id int NOT NULL, column_name sysname NOT NULL, column_id int,
      column_type sysname NOT NULL, column_ordinal int NOT NULL, is_computed bit"""),
  INDEX_COLUMNS(
      List.of(1, 3),
      """
      object_id int NOT NULL, column_name sysname NOT NULL, index_ordinal tinyint NOT NULL,
      column_id int NOT NULL"""),
  DDL_HISTORY(
      List.of(2, 5),
      """
      source_object_id int, object_id int NOT NULL, required_column_update bit,
      ddl_command nvarchar(max), ddl_lsn binary(10) NOT NULL, ddl_time datetime"""),
  LSN_TIME_MAPPING(
      List.of(1),
      """
      start_lsn binary(10) NOT NULL, tran_begin_time datetime, tran_end_time datetime,
      tran_id varbinary(10), tran_begin_lsn binary(10)""");

  static final String SCHEMA = "cdc";

  @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
  private final List<Integer> keyColumnIds;

  private final String columns;

  CdcTable(List<Integer> keyColumnIds, String columns) {
    this.keyColumnIds = keyColumnIds;
    this.columns = columns;
  }

  String tableName() {
    return name().toLowerCase(Locale.ROOT);
  }

  Table create(Transaction transaction, Database database, Schema schema) {
    // One transaction can hold several DDL statements, which then share an LSN.
    Index.Kind kind = this == DDL_HISTORY ? Index.Kind.PLAIN : Index.Kind.UNIQUE_INDEX;
    List<Index> indexes = new ArrayList<>();
    indexes.add(Index.of(1, 0, tableName() + "_clustered_idx", kind, keyColumnIds));
    if (this == LSN_TIME_MAPPING) {
      indexes.add(
          Index.of(2, 0, "lsn_time_mapping_nonunique_idx", Index.Kind.PLAIN, List.of(3, 1)));
    } else if (this == CHANGE_TABLES) {
      indexes.add(Index.of(2, 0, "change_tables_unique_idx", Index.Kind.UNIQUE_INDEX, List.of(4)));
    }
    List<Column> shape = new Shape(columns).tableColumns(database.collation());
    return database.createTable(
        transaction, schema, tableName(), TableDefinition.of(shape, indexes));
  }

  Table in(Database database) {
    Table table = database.table(SCHEMA, tableName());
    if (table == null) {
      throw new SqlError(208, "Invalid object name 'cdc." + tableName() + "'.");
    }
    return table;
  }
}
