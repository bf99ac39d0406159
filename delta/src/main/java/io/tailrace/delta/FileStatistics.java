package io.tailrace.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Vector;
import io.tailrace.delta.log.Json;
import io.tailrace.parquet.Leaf;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the statistics of one data file. */
final class FileStatistics {
  private final List<Leaf> leaves;
  private final Map<Integer, ColumnBounds> columns = new LinkedHashMap<>();
  private long rowCount;

  FileStatistics(DeltaSchema format) {
    leaves = format.leaves();
    for (int column : TableProperties.indexedColumns(format)) {
      columns.put(column, new ColumnBounds(leaves.get(column).type()));
    }
  }

  /** The statistics of a file that has lost rows: still bounds, but maybe no longer values. */
  static String loosened(@Nullable String statistics, long rowCount) {
    ObjectNode root =
        statistics != null && Json.parse(statistics) instanceof ObjectNode parsed
            ? parsed
            : Json.object();
    return Json.text(root.put("numRecords", rowCount).put("tightBounds", false));
  }

  long rowCount() {
    return rowCount;
  }

  void count(ColumnBatch batch) {
    rowCount += batch.rowCount();
    columns.forEach((column, bounds) -> bounds.countNulls(batch.column(column)));
  }

  /** Widens a column's bounds to these values. */
  void bound(Vector values, int column) {
    ColumnBounds bounds = columns.get(column);
    if (bounds != null) {
      bounds.include(values);
    }
  }

  String toJson() {
    ObjectNode root = Json.object().put("numRecords", rowCount);
    List.of("minValues", "maxValues", "nullCount").forEach(root::putObject);
    columns.forEach(
        (column, found) -> {
          putNullCount(root, leaves.get(column), found.nullCount());
          putBounds(root, leaves.get(column), found);
        });
    return Json.text(root);
  }

  static void putNullCount(ObjectNode root, Leaf leaf, long count) {
    parentOf(leaf, root.withObjectProperty("nullCount")).put(leaf.name(), count);
  }

  static void putBounds(ObjectNode root, Leaf leaf, ColumnBounds found) {
    List<JsonNode> bounds = found.bounds();
    if (!bounds.isEmpty()) {
      parentOf(leaf, root.withObjectProperty("minValues")).set(leaf.name(), bounds.get(0));
      parentOf(leaf, root.withObjectProperty("maxValues")).set(leaf.name(), bounds.get(1));
    }
  }

  private static ObjectNode parentOf(Leaf leaf, ObjectNode root) {
    return leaf.path().size() == 1 ? root : root.withObjectProperty(leaf.path().get(0));
  }
}
