package io.tailrace.simulator.capture;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.LogRecord;
import io.tailrace.simulator.storage.Lsn;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Variant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the logged changes of one table shape into the rows of one change table. */
final class ChangeRows {
  static final int START_LSN = 0;
  static final int SEQUENCE = 2;
  static final int OPERATION = 3;
  static final int MASK = 4;
  static final int FIRST_CAPTURED = 5;

  static final int DELETE = 1;
  static final int INSERT = 2;
  static final int BEFORE_UPDATE = 3;
  static final int AFTER_UPDATE = 4;

  private static final Shape LEADING_COLUMNS =
      new Shape(
          """
          __$start_lsn binary(10) NOT NULL, __$end_lsn binary(10), __$seqval binary(10) NOT NULL,
          __$operation int NOT NULL, __$update_mask varbinary(128)""");

  /** Which change rows have a column's value. Inserts and after images have all but NEVER. */
  private enum Presence {
    ALWAYS,
    NOT_IN_DELETE,
    BEFORE_ONLY_IF_CHANGED,
    NOT_IN_OLD_IMAGE,
    NEVER
  }

  /** A captured column that the source still has. */
  private record Source(
      Instance.Captured column, int position, Presence presence, Converter converter) {}

  private final TableDefinition shape;
  private final Set<Variation> variations;
  private final List<Source> sources = new ArrayList<>();
  private final int columnCount;
  private final byte[] allColumns;

  /** A statement's rows mostly have one mask, so they share its bytes. */
  private byte[] lastMask;

  ChangeRows(
      List<Instance.Captured> columns,
      TableDefinition shape,
      TableDefinition changeTable,
      Collation databaseCollation,
      Set<Variation> variations) {
    this.shape = shape;
    this.variations = variations;
    columnCount = columns.size();
    allColumns = UpdateMask.full(columnCount, variations.contains(Variation.SPARE_MASK_BYTE));
    lastMask = allColumns;
    for (Instance.Captured column : columns) {
      int position = shape.position(column.columnId());
      if (position >= 0) {
        SqlType from = withoutRowVersion(shape.columns().get(position).type());
        SqlType to = changeTable.columns().get(column.position()).type();
        Converter converter = from.equals(to) ? value -> value : Conversions.implicit(from, to);
        if (variations.contains(Variation.TEXT_THROUGH_DATABASE_CODE_PAGE)) {
          converter = throughCodePage(converter, to, databaseCollation);
        }
        sources.add(new Source(column, position, presence(column, to), converter));
      }
    }
  }

  private static Converter throughCodePage(Converter converter, SqlType type, Collation collation) {
    if (type.kind() != TypeKind.CHAR && type.kind() != TypeKind.VARCHAR) {
      return converter;
    }
    Converter narrowing = Conversions.explicit(type, type.withCollation(collation));
    return value -> narrowing.convert(converter.convert(value));
  }

  private Presence presence(Instance.Captured column, SqlType type) {
    TypeKind kind = type.kind();
    if (column.computed()) {
      return Presence.NEVER;
    }
    if (kind.isLegacyLarge()) {
      return Presence.NOT_IN_OLD_IMAGE;
    }
    if (kind == TypeKind.BIT
        && variations.contains(Variation.BIT_NULL_IN_DELETE)
        && !shape.column(column.columnId()).nullable()
        && !inUniqueKey(column.columnId())) {
      return Presence.NOT_IN_DELETE;
    }
    boolean kept =
        (kind == TypeKind.XML || kind.isClr())
            && variations.contains(Variation.XML_AND_SPATIAL_IN_BEFORE_IMAGE);
    return type.length() == SqlType.MAX && !kept
        ? Presence.BEFORE_ONLY_IF_CHANGED
        : Presence.ALWAYS;
  }

  private boolean inUniqueKey(int columnId) {
    return shape.indexes().stream()
        .filter(Index::unique)
        .flatMap(index -> index.keys().stream())
        .anyMatch(key -> key.columnId() == columnId);
  }

  /** The type that a column has in a change table. */
  static SqlType capturedType(Column column, Set<Variation> variations) {
    SqlType type = column.type();
    if (column.identity() != null && variations.contains(Variation.IDENTITY_AS_INT_OR_BIGINT)) {
      return type.kind().isInteger() && type.kind() != TypeKind.BIGINT
          ? SqlType.INT
          : SqlType.BIGINT;
    }
    return withoutRowVersion(type);
  }

  private static SqlType withoutRowVersion(SqlType type) {
    return type.kind() == TypeKind.ROWVERSION ? SqlType.binary(8) : type;
  }

  static TableDefinition changeTable(
      String name, List<Column> captured, Collation collation, Set<Variation> variations) {
    List<Column> columns = new ArrayList<>(LEADING_COLUMNS.tableColumns(collation));
    for (Column column : captured) {
      columns.add(
          Column.of(columns.size() + 1, column.name(), capturedType(column, variations), true)
              .withMask(
                  column.is(Column.Trait.MASKED)
                      && !variations.contains(Variation.CHANGE_TABLE_UNMASKED)));
    }
    columns.add(Column.of(columns.size() + 1, "__$command_id", SqlType.INT, true));
    List<Integer> key = List.of(START_LSN + 1, columns.size(), SEQUENCE + 1, OPERATION + 1);
    return TableDefinition.of(
        columns, List.of(Index.of(1, 0, name + "_clustered_idx", Index.Kind.UNIQUE_INDEX, key)));
  }

  boolean fits(LogRecord.RowChange change) {
    return shape.equals(change.definition());
  }

  /** Returns false if the change gives no row, because no captured column differs. */
  boolean write(
      LogRecord.RowChange change,
      byte[] commitLsn,
      Integer commandId,
      Consumer<@Nullable Object[]> out) {
    @Nullable Object[] before = change.before();
    @Nullable Object[] after = change.after();
    boolean update = before != null && after != null;
    byte[] mask = before != null && after != null ? difference(before, after) : allColumns;
    if (mask == null) {
      return false;
    }
    @Nullable Object[] header = new Object[FIRST_CAPTURED + columnCount + 1];
    header[START_LSN] = commitLsn;
    header[SEQUENCE] = Lsn.bytes(change.lsn());
    header[MASK] = mask;
    header[header.length - 1] = commandId;
    if (before != null) {
      out.accept(row(header, update ? BEFORE_UPDATE : DELETE, before, mask));
    }
    if (after != null) {
      out.accept(row(header, update ? AFTER_UPDATE : INSERT, after, mask));
    }
    return true;
  }

  private @Nullable Object[] row(
      @Nullable Object[] header, int operation, @Nullable Object[] image, byte[] mask) {
    @Nullable Object[] row = header.clone();
    row[OPERATION] = operation;
    for (Source source : sources) {
      if (hasValue(source, operation, mask)) {
        row[source.column().position()] = source.converter().convert(image[source.position()]);
      }
    }
    return row;
  }

  private static boolean hasValue(Source source, int operation, byte[] mask) {
    return switch (source.presence()) {
      case ALWAYS -> true;
      case NOT_IN_DELETE -> operation != DELETE;
      case BEFORE_ONLY_IF_CHANGED ->
          operation != BEFORE_UPDATE || UpdateMask.isSet(mask, source.column().ordinal());
      case NOT_IN_OLD_IMAGE -> operation == INSERT || operation == AFTER_UPDATE;
      case NEVER -> false;
    };
  }

  private byte @Nullable [] difference(@Nullable Object[] before, @Nullable Object[] after) {
    byte[] mask = new byte[allColumns.length];
    boolean differs = false;
    for (Source source : sources) {
      if (source.presence() != Presence.NEVER
          && !identical(before[source.position()], after[source.position()])) {
        UpdateMask.set(mask, source.column().ordinal());
        differs = true;
      }
    }
    if (!Arrays.equals(mask, lastMask)) {
      lastMask = mask;
    }
    return differs || capturedWithoutChange(before, after) ? lastMask : null;
  }

  /** An update of uncaptured columns alone never is. A type change logs one row as both images. */
  private boolean capturedWithoutChange(@Nullable Object[] before, @Nullable Object[] after) {
    return before == after
        || (variations.contains(Variation.SAME_VALUE_UPDATE_CAPTURED)
            && IntStream.range(0, before.length)
                .allMatch(position -> identical(before[position], after[position])));
  }

  /** By what is stored, so a change of case counts even where the collation ignores it. */
  private static boolean identical(@Nullable Object left, @Nullable Object right) {
    if (left instanceof Variant one && right instanceof Variant other) {
      return one.type().equals(other.type()) && Objects.deepEquals(one.value(), other.value());
    }
    return Objects.deepEquals(left, right);
  }
}
