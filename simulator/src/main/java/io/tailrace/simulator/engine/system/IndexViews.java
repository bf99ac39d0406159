package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The views of indexes and partitions. A table without a clustered index has a heap, with id 0. */
final class IndexViews {
  private static final String PARTITION =
      "partition_id bigint NOT NULL, object_id int NOT NULL, index_id int NOT NULL, partition_number int NOT NULL,";

  private IndexViews() {}

  static Map<String, View> views() {
    return Map.of(
        "indexes",
        View.of(
            """
            object_id int NOT NULL, name sysname, index_id int NOT NULL, type tinyint NOT NULL,
            type_desc nvarchar(60), is_unique bit, data_space_id int, ignore_dup_key bit,
            is_primary_key bit, is_unique_constraint bit, fill_factor tinyint NOT NULL, is_padded bit,
            is_disabled bit, is_hypothetical bit, allow_row_locks bit, allow_page_locks bit,
            has_filter bit, filter_definition nvarchar(max)""",
            caller -> eachIndex(caller, IndexViews::index)),
        "index_columns",
        View.of(
            """
            object_id int NOT NULL, index_id int NOT NULL, index_column_id int NOT NULL,
            column_id int NOT NULL, key_ordinal tinyint NOT NULL, partition_ordinal tinyint NOT NULL,
            is_descending_key bit, is_included_column bit""",
            IndexViews::columns),
        "partitions",
        View.of(PARTITION + "rows bigint", caller -> eachIndex(caller, IndexViews::partition)),
        "dm_db_partition_stats",
        View.of(
            PARTITION + "row_count bigint",
            caller -> {
              caller.requireOnDatabase(
                  caller.server().version() >= 2022
                      ? "VIEW DATABASE PERFORMANCE STATE"
                      : "VIEW DATABASE STATE");
              return eachIndex(caller, IndexViews::partition);
            }));
  }

  private static List<@Nullable Object[]> eachIndex(
      Caller caller, BiFunction<Table, Index, @Nullable Object[]> row) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : caller.visibleTables()) {
      TableDefinition definition = table.definition();
      if (definition.clusteredIndex() == null && !table.isView()) {
        rows.add(row.apply(table, Index.of(0, 0, "", Index.Kind.PLAIN, List.of())));
      }
      definition.indexes().stream()
          .sorted(Comparator.comparingInt(Index::id))
          .forEach(index -> rows.add(row.apply(table, index)));
    }
    return rows;
  }

  private static @Nullable Object[] index(Table table, Index index) {
    boolean heap = index.id() == 0;
    boolean columnstore = !heap && index.keys().isEmpty();
    String description =
        (index.clustered() ? "CLUSTERED" : "NONCLUSTERED") + (columnstore ? " COLUMNSTORE" : "");
    return Shape.row(
        table.objectId(),
        heap ? null : index.name(),
        index.id(),
        Math.min(index.id(), 2) + (columnstore ? 4 : 0),
        heap ? "HEAP" : description,
        index.unique(),
        1,
        false,
        index.kind() == Index.Kind.PRIMARY_KEY,
        index.kind() == Index.Kind.UNIQUE_CONSTRAINT,
        0,
        false,
        false,
        false,
        true,
        true,
        index.filter() != null,
        index.filterText());
  }

  private static @Nullable Object[] partition(Table table, Index index) {
    return Shape.row(
        ((long) table.objectId() << 16) + index.id(),
        table.objectId(),
        index.id(),
        1,
        table.rowCount());
  }

  private static List<@Nullable Object[]> columns(Caller caller) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Table table : caller.visibleTables()) {
      for (Index index : table.definition().indexes()) {
        int place = 0;
        for (Index.Key key : index.keys()) {
          place++;
          rows.add(
              Shape.row(
                  table.objectId(),
                  index.id(),
                  place,
                  key.columnId(),
                  place,
                  0,
                  key.descending(),
                  false));
        }
        for (int columnId : index.includedColumnIds()) {
          place++;
          rows.add(Shape.row(table.objectId(), index.id(), place, columnId, 0, 0, false, true));
        }
      }
    }
    return rows;
  }
}
