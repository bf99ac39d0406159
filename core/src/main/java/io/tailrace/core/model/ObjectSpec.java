package io.tailrace.core.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of {@code ingestion_definition.objects}.
 *
 * @param sourceTable null for a whole schema
 * @param excludeTables names in which {@code *} stands for any text and {@code ?} for one character
 * @param configuration the item's own settings over those of the whole definition
 */
public record ObjectSpec(
    @Nullable String sourceCatalog,
    String sourceSchema,
    @Nullable String sourceTable,
    List<String> excludeTables,
    @Nullable String destinationCatalog,
    @Nullable String destinationSchema,
    @Nullable String destinationTable,
    TableConfiguration configuration) {

  /** Whether it names the table, or its schema without excluding it. */
  public boolean covers(TableName table, boolean caseSensitive) {
    return Names.same(table.schema(), sourceSchema, caseSensitive)
        && (sourceTable == null
            ? excludeTables.stream()
                .noneMatch(pattern -> Names.matches(pattern, table.table(), caseSensitive))
            : Names.same(table.table(), sourceTable, caseSensitive));
  }
}
