package io.tailrace.core.model;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One item of {@code ingestion_definition.objects}.
 *
 * @param sourceCatalog a name or a pattern; null for the connection's own database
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

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{source_(catalog|schema|table)}");

  /** Whether it names the table, or its schema without excluding it. */
  public boolean covers(TableName table, boolean caseSensitive) {
    return Names.same(table.schema(), sourceSchema, caseSensitive)
        && (sourceTable == null
            ? excludeTables.stream()
                .noneMatch(pattern -> Names.matches(pattern, table.table(), caseSensitive))
            : Names.same(table.table(), sourceTable, caseSensitive));
  }

  /** Whether it names that database. The home is the connection's own. */
  public boolean isIn(String database, boolean home) {
    return sourceCatalog == null ? home : Names.matches(sourceCatalog, database, false);
  }

  public boolean hasCatalogPattern() {
    return sourceCatalog != null && (sourceCatalog.contains("*") || sourceCatalog.contains("?"));
  }

  /** Those that can serve its mode and its settings, in order of preference. */
  public List<ReplicationMethod> methods() {
    Replication replication = configuration.replication();
    List<ReplicationMethod> listed =
        !replication.methods().isEmpty()
            ? replication.methods()
            : sourceTable == null
                ? List.of(ReplicationMethod.CDC)
                : List.of(ReplicationMethod.CDC, ReplicationMethod.CHANGE_TRACKING);
    return listed.stream()
        .filter(method -> method.serves(configuration.scdType()))
        .filter(
            method -> method != ReplicationMethod.CURSOR || replication.cursorColumn().isPresent())
        .toList();
  }

  /** Where it puts a table of that database. */
  public Destination destination(String database, TableName source) {
    UnaryOperator<String> fill =
        template ->
            PLACEHOLDER
                .matcher(template)
                .replaceAll(
                    found ->
                        Matcher.quoteReplacement(
                            switch (found.group(1)) {
                              case "catalog" -> database;
                              case "schema" -> source.schema();
                              default -> source.table();
                            }));
    return new Destination(
        destinationCatalog == null ? null : fill.apply(destinationCatalog),
        destinationSchema == null ? source.schema() : fill.apply(destinationSchema),
        destinationTable == null ? source.table() : fill.apply(destinationTable));
  }
}
