package io.tailrace.sqlserver.schema;

import io.tailrace.core.model.Names;
import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Requires that some table has each name which is excluded or hashed for many tables, since a
 * misspelt one would leak its column.
 */
public final class SharedNames {
  private final List<ObjectSpec> items;
  private final Set<String> found = ConcurrentHashMap.newKeySet();

  public SharedNames(List<ObjectSpec> items) {
    this.items = items;
  }

  /**
   * Throws for a shared name of that configuration which none of the tables that share it has.
   *
   * @param atHand the column names of some tables
   * @param catalog those of all, which costs a query and is asked only if these do not settle it
   */
  public void require(
      TableConfiguration configuration,
      boolean caseSensitive,
      Map<TableName, List<String>> atHand,
      Supplier<Map<TableName, List<String>>> catalog) {
    List<String> open =
        configuration.hiddenNames().stream()
            .filter(configuration.privacy().sharedNames()::contains)
            .filter(name -> !isFound(name, atHand, caseSensitive))
            .toList();
    Map<TableName, List<String>> all = open.isEmpty() ? Map.of() : catalog.get();
    for (String name : open) {
      if (!isFound(name, all, caseSensitive)) {
        throw SchemaErrors.noTableHas(name);
      }
    }
  }

  private boolean isFound(String name, Map<TableName, List<String>> tables, boolean caseSensitive) {
    if (!found.contains(name)
        && tables.entrySet().stream()
            .filter(
                table ->
                    table.getValue().stream()
                        .anyMatch(column -> Names.matches(name, column, caseSensitive)))
            .anyMatch(table -> isSharedBy(table.getKey(), name, caseSensitive))) {
      found.add(name);
    }
    return found.contains(name);
  }

  private boolean isSharedBy(TableName table, String name, boolean caseSensitive) {
    return items.stream()
        .anyMatch(
            item ->
                item.configuration().hiddenNames().contains(name)
                    && item.covers(table, caseSensitive));
  }
}
