package io.tailrace.pipeline.verify;

import io.tailrace.core.model.Names;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.sqlserver.schema.ColumnChoice;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.ArrayList;
import java.util.List;

/**
 * A selected column of the source that a comparison leaves out.
 *
 * @param reason completes "because"
 * @param stored whether the lake shows values under its name, which may then be wrong
 */
public record SkippedColumn(String name, String reason, boolean stored) {

  /**
   * Goes by the names that the source and the lake have now, and not by what an update remembers.
   *
   * @param compared the lake's columns, of which the live ones are compared
   */
  static List<SkippedColumn> of(ColumnChoice source, TableLayout compared) {
    List<SkippedColumn> skipped = new ArrayList<>();
    for (SourceColumn column : source.table().columns()) {
      List<StoredColumn> named =
          compared.columns().stream().filter(stored -> isNamedFor(stored, column)).toList();
      if (source.selects(column.name())
          && named.stream()
              .noneMatch(stored -> stored.isLive() && stored.sourceName().equals(column.name()))) {
        // A column of that name which the source dropped is another one.
        boolean stored =
            named.stream().anyMatch(one -> one.isLive() || one.sourceId() == column.id());
        skipped.add(new SkippedColumn(column.name(), reason(source.table(), column), stored));
      }
    }
    return skipped;
  }

  private static boolean isNamedFor(StoredColumn stored, SourceColumn column) {
    return stored.name().equalsIgnoreCase(column.name())
        || stored.name().equalsIgnoreCase(Names.folder(column.name()));
  }

  private static String reason(TableDescription table, SourceColumn column) {
    if (column.computed()) {
      return "it is computed";
    }
    if (table.captured(column.id()).isEmpty()) {
      return "CDC does not capture it";
    }
    return column.type().isLegacyLarge()
        ? "the table has no key, and deletes do not carry the column"
        : "the lake does not have it under that name";
  }
}
