package io.tailrace.sqlserver.schema;

import io.tailrace.core.model.HashKey;
import io.tailrace.core.model.Names;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.StoredColumn;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies the lists of included, excluded, hashed and key columns to a table. */
public record ColumnChoice(
    TableDescription table, TableConfiguration configuration, boolean caseSensitive) {

  public ColumnChoice {
    table = configuration.replication().computedColumns() ? ComputedColumn.admitInto(table) : table;
  }

  public boolean selects(String column) {
    return configuration.includeColumns().isEmpty()
        ? !matches(configuration.excludeColumns(), column)
        : lists(configuration.includeColumns(), column);
  }

  public boolean hashes(String column) {
    return matches(configuration.privacy().hashColumns(), column);
  }

  /** Whether the column's plain values go to the lake. */
  public boolean exposes(String column) {
    return selects(column) && !hashes(column);
  }

  /** Whether one of the patterns stands for the column. A column's own name stands for it alone. */
  public boolean matches(List<String> patterns, String column) {
    return patterns.stream()
        .anyMatch(
            pattern ->
                Names.same(pattern, column, caseSensitive)
                    || (Names.matches(pattern, column, caseSensitive)
                        && !lists(knownNames(List.of()), pattern)));
  }

  /**
   * The names of its columns, with those that only its change table or its Delta table still has.
   */
  public List<String> knownNames(List<StoredColumn> stored) {
    List<String> known = new ArrayList<>();
    table.columns().forEach(column -> known.add(column.name()));
    table.captured().forEach(column -> known.add(column.name()));
    stored.forEach(column -> known.add(column.sourceName()));
    return known;
  }

  /** What {@link StoredColumn#hashKeyId} must be for the column. */
  @Nullable String hashKeyId(String column) {
    HashKey key = configuration.privacy().hashKey();
    return key != null && hashes(column) ? key.id() : null;
  }

  /**
   * A misspelt exclusion would leak the column, so every listed name must be known. Those that it
   * shares with other tables are left to {@link SharedNames}.
   */
  void requireListedColumnsExist(List<StoredColumn> stored) {
    List<String> known = knownNames(stored);
    Stream.concat(
            Stream.of(configuration.includeColumns(), configuration.primaryKeys())
                .flatMap(List::stream)
                .filter(name -> !lists(known, name)),
            configuration.hiddenNames().stream()
                .filter(name -> !configuration.privacy().sharedNames().contains(name))
                .filter(
                    name ->
                        known.stream()
                            .noneMatch(column -> Names.matches(name, column, caseSensitive))))
        .findFirst()
        .ifPresent(
            name -> {
              throw SchemaErrors.columnNotFound(table, name);
            });
  }

  /** The ids of the key's columns: as configured, else the best unique index; empty if none. */
  List<Integer> key() {
    if (!configuration.primaryKeys().isEmpty()) {
      return configuration.primaryKeys().stream().map(this::idOf).distinct().toList();
    }
    // A log of changes can do without a key. The other modes must say why they cannot use this one.
    boolean needsKey = configuration.scdType() != ScdType.APPEND_ONLY;
    return usableIndexes()
        .filter(
            index ->
                (needsKey && isCaptureKey(index))
                    || index.columnIds().stream().allMatch(this::isRead))
        .min(
            Comparator.comparing((UniqueIndex index) -> !index.primary())
                .thenComparing(index -> !isCaptureKey(index)))
        .map(UniqueIndex::columnIds)
        .orElse(List.of());
  }

  void requireUsableKey(List<Integer> key) {
    for (int id : key) {
      SourceColumn column = table.column(id).orElseThrow(() -> SchemaErrors.keyDropped(table));
      if (column.computed()) {
        throw SchemaErrors.keyUnusable(table, column, "is computed, so changes do not carry it");
      }
      if (!selects(column.name())) {
        throw SchemaErrors.keyUnusable(table, column, "is left out by the column selection");
      }
      if (table.captured(id).isEmpty()) {
        throw SchemaErrors.keyUnusable(table, column, "is not captured");
      }
      if (column.type().isLegacyLarge()) {
        throw SchemaErrors.keyUnusable(table, column, "has a type that deletes do not carry");
      }
    }
  }

  boolean isUnique(List<Integer> key) {
    return table.indexes().stream().anyMatch(index -> covers(key, index));
  }

  /** The server refuses to drop the capture instance's index. Any other can go and come back. */
  boolean staysUnique(List<Integer> key) {
    if (table.capture().isEmpty()) {
      // A read of present rows gives a key one row, and tests a key that no index backs.
      return !key.isEmpty();
    }
    return table.indexes().stream().anyMatch(index -> isCaptureKey(index) && covers(key, index));
  }

  /** The variants 42 and '42' are two keys to the server and one text here, so they never count. */
  private boolean covers(List<Integer> key, UniqueIndex index) {
    return index.columnIds().stream().allMatch(id -> key.contains(id) && !isVariant(id));
  }

  /**
   * The columns by which a snapshot is cut into splits; none if it must be one scan. Their values
   * reach the client as bounds, so an excluded column never qualifies. They may repeat: a row that
   * moves to another split has a change, and a unique index tells it from a second row.
   */
  public List<SourceColumn> splitKey() {
    List<Integer> clustered = table.clusteredBy().stream().takeWhile(this::isRead).toList();
    return usableIndexes()
        .filter(index -> index.columnIds().stream().allMatch(this::isRead))
        .min(Comparator.comparing(index -> !index.primary()))
        .map(index -> clustered.isEmpty() ? index.columnIds() : clustered)
        .stream()
        .flatMap(List::stream)
        .flatMap(id -> table.column(id).stream())
        .toList();
  }

  /** Whether its values may be kept in plain form beside the table, as a bound or a cursor. */
  public boolean mayBeBound(int id) {
    return isRead(id) && !hashes(table.column(id).orElseThrow().name());
  }

  /** Whether the table is stored in the order of its split key. */
  public boolean splitsByRange() {
    return table.clusteredBy().stream().limit(1).anyMatch(this::isRead);
  }

  /** A selected column whose type in the change table is not the source's, as just after DDL. */
  public Optional<CapturedColumn> retyped() {
    return table.captured().stream()
        .filter(column -> isRead(column.id()))
        .filter(column -> !column.type().captures(table.column(column.id()).orElseThrow().type()))
        .findFirst();
  }

  /**
   * Throws if capture has passed the table's last DDL, and a column's types still differ.
   *
   * @param captured the commit time that capture had reached before the table was described
   */
  public void requireTypesToMeet(LocalDateTime captured) {
    if (retyped().isPresent() && captured.isAfter(table.modified())) {
      throw SchemaErrors.typesDiffer(table, retyped().get());
    }
  }

  /** The wanted columns that the capture instance lacks. */
  public List<SourceColumn> uncaptured() {
    return table.columns().stream()
        .filter(column -> !column.computed() && selects(column.name()))
        .filter(column -> table.captured(column.id()).isEmpty())
        .toList();
  }

  private Stream<UniqueIndex> usableIndexes() {
    return table.indexes().stream()
        .filter(
            index ->
                index.columnIds().stream()
                    .allMatch(id -> table.column(id).filter(c -> !c.nullable()).isPresent()));
  }

  private boolean isVariant(int id) {
    return table.column(id).filter(c -> c.type().name().equals("sql_variant")).isPresent();
  }

  private boolean isCaptureKey(UniqueIndex index) {
    return table.capture().map(instance -> index.name().equals(instance.indexName())).orElse(false);
  }

  private boolean isRead(int id) {
    return table.captured(id).isPresent()
        && table.column(id).filter(c -> !c.computed() && selects(c.name())).isPresent();
  }

  private int idOf(String name) {
    return table.columns().stream()
        .filter(column -> Names.same(column.name(), name, caseSensitive))
        .findFirst()
        .orElseThrow(() -> SchemaErrors.columnNotFound(table, name))
        .id();
  }

  private boolean lists(List<String> names, String column) {
    return names.stream().anyMatch(name -> Names.same(name, column, caseSensitive));
  }
}
