package io.tailrace.core.schema;

import io.tailrace.core.model.AddedColumns;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns and key of a Delta table. Every batch starts with these columns, in this order.
 *
 * @param key indexes into the columns; empty for a table with no key
 * @param keyIsUnique whether an index of the source guarantees it now
 * @param keyStaysUnique whether a key has one row whatever happens to the source's indexes
 * @param rowFilter tells one choice of the source's rows from another; null for all rows
 * @param spellings for each column of the key, which of its values sort as one; empty if changes
 *     spell every key as its stored row does
 */
public record TableLayout(
    ScdType scdType,
    List<StoredColumn> columns,
    List<Integer> key,
    boolean keyIsUnique,
    boolean keyStaysUnique,
    AddedColumns added,
    @Nullable String rowFilter,
    List<Spelling> spellings)
    implements Serializable {

  public static final Field START_LSN = new Field("_start_lsn", DataType.STRING);
  public static final Field DELETED = new Field("_deleted", DataType.BOOLEAN);
  public static final Field SYNCED_AT = new Field("_synced_at", DataType.TIMESTAMP);

  private static final List<Field> HISTORY_FIELDS =
      List.of(
          new Field("__START_AT", DataType.TIMESTAMP),
          new Field("__END_AT", DataType.TIMESTAMP),
          new Field("__START_LSN", DataType.STRING),
          new Field("__END_LSN", DataType.STRING));

  private static final List<Field> APPEND_FIELDS =
      List.of(
          new Field("_capture_instance", DataType.STRING),
          START_LSN,
          new Field("_seqval", DataType.STRING),
          new Field("_operation", DataType.INTEGER),
          new Field("_command_id", DataType.INTEGER),
          new Field("_commit_ts", DataType.TIMESTAMP));

  /** With keys that match exactly. */
  public TableLayout(
      ScdType scdType,
      List<StoredColumn> columns,
      List<Integer> key,
      boolean keyIsUnique,
      boolean keyStaysUnique,
      AddedColumns added,
      @Nullable String rowFilter) {
    this(scdType, columns, key, keyIsUnique, keyStaysUnique, added, rowFilter, List.of());
  }

  /** With no added columns. */
  public TableLayout(
      ScdType scdType,
      List<StoredColumn> columns,
      List<Integer> key,
      boolean keyIsUnique,
      boolean keyStaysUnique) {
    this(scdType, columns, key, keyIsUnique, keyStaysUnique, AddedColumns.NONE, null);
  }

  /** All columns of the Delta table: the source's, then Tailrace's own. */
  public List<Field> fields() {
    List<Field> fields = new ArrayList<>();
    columns.forEach(column -> fields.add(new Field(column.name(), column.type())));
    fields.addAll(ownFields());
    return fields;
  }

  /** Those of the mode, then the added ones. */
  public List<Field> ownFields() {
    List<Field> fields =
        new ArrayList<>(
            switch (scdType) {
              case SCD_TYPE_1 -> added.metadata() ? List.of(START_LSN) : List.<Field>of();
              case SCD_TYPE_2 -> HISTORY_FIELDS;
              case APPEND_ONLY -> APPEND_FIELDS;
            });
    if (added.softDeletes()) {
      fields.add(DELETED);
    }
    if (added.metadata()) {
      fields.add(SYNCED_AT);
    }
    return fields;
  }

  /**
   * The layout of the table's current rows, as type 1 keeps them. With no key it leaves out the
   * columns that deletes do not carry.
   */
  public TableLayout ofCurrentRows(ReplicationMethod method) {
    return new TableLayout(
            ScdType.SCD_TYPE_1,
            columns.stream()
                .map(
                    column ->
                        method.givesEveryChange()
                                && !hasKey()
                                && column.sourceType().isLegacyLarge()
                            ? column.with(column.sourceId(), StoredColumn.Status.RETIRED)
                            : column)
                .toList(),
            key,
            keyIsUnique,
            keyStaysUnique)
        .withSpellings(spellings);
  }

  /** Takes one for each column of the key. */
  public TableLayout withSpellings(List<Spelling> others) {
    return new TableLayout(
        scdType,
        columns,
        key,
        keyIsUnique,
        keyStaysUnique,
        added,
        rowFilter,
        others.stream().allMatch(Spelling.EXACT::equals) ? List.of() : List.copyOf(others));
  }

  /** With other columns in the same places. */
  public TableLayout withColumns(List<StoredColumn> others) {
    return new TableLayout(
        scdType,
        List.copyOf(others),
        key,
        keyIsUnique,
        keyStaysUnique,
        added,
        rowFilter,
        spellings);
  }

  /** Its columns for a read of the keys alone, which gives null for the others. */
  public List<StoredColumn> keyColumnsOnly() {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                key.contains(i)
                    ? columns.get(i)
                    : columns.get(i).with(columns.get(i).sourceId(), StoredColumn.Status.RETIRED))
        .toList();
  }

  public List<DataType> columnTypes() {
    return columns.stream().map(StoredColumn::type).toList();
  }

  public boolean hasKey() {
    return !key.isEmpty();
  }

  /** Whether it has columns whose old values no change row carries. */
  public boolean hasLegacyLargeColumn() {
    return columns.stream().anyMatch(column -> column.sourceType().isLegacyLarge());
  }

  /** The key's columns as the source names them. */
  public List<String> sourceKeyNames() {
    return key.stream().map(index -> columns.get(index).sourceName()).distinct().toList();
  }

  public List<String> keyNames() {
    return key.stream().map(index -> columns.get(index).name()).toList();
  }

  /** The key's first columns, as far as their values sort as their statistics do. */
  public List<String> exactKeyNames() {
    return spellings.isEmpty()
        ? keyNames()
        : keyNames().subList(0, (int) spellings.stream().takeWhile(Spelling.EXACT::equals).count());
  }

  /** The columns by which a change finds its row: the key, else all that a delete carries. */
  public List<Integer> identity() {
    if (scdType == ScdType.APPEND_ONLY) {
      return List.of();
    }
    return hasKey()
        ? key
        : IntStream.range(0, columns.size()).filter(i -> columns.get(i).isLive()).boxed().toList();
  }

  /**
   * The keys of some rows. Append-only rows are never matched, so theirs are all empty, and sorting
   * leaves them in log order.
   *
   * @param identityColumns the rows' values in the columns of {@link #identity}
   */
  public Vector keys(List<Vector> identityColumns, int rowCount) {
    if (identityColumns.isEmpty()) {
      return Values.nulls(DataType.BINARY, rowCount);
    }
    if (!spellings.isEmpty()) {
      return KeyEncoder.encode(
          IntStream.range(0, key.size())
              .mapToObj(i -> spellings.get(i).fold(identityColumns.get(i)))
              .toList());
    }
    return hasKey() ? KeyEncoder.encode(identityColumns) : KeyEncoder.digest(identityColumns);
  }

  /** The batch with its keys as a last column. */
  public ColumnBatch withKeys(ColumnBatch rows) {
    return rows.with(keys(identity().stream().map(rows::column).toList(), rows.rowCount()));
  }

  /** Tells whether key bounds that were stored with a file still mean the same. */
  public String keyFingerprint() {
    String described =
        identity().stream()
            .map(index -> columns.get(index).name() + " " + columns.get(index).type())
            .collect(
                Collectors.joining(
                    ",",
                    hasKey() ? "key " : "row ",
                    spellings.isEmpty() ? "" : spellings.toString()));
    return UUID.nameUUIDFromBytes(described.getBytes(StandardCharsets.UTF_8))
        .toString()
        .substring(0, 13);
  }
}
