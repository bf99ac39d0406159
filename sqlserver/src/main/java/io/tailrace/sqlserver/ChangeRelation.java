package io.tailrace.sqlserver;

import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.ChangeRead;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows that a read of a change table selects from: its own, with computed columns and a filter.
 */
final class ChangeRelation {
  private static final List<String> PLACE = List.of("__$start_lsn", "__$seqval", "__$command_id");

  private ChangeRelation() {}

  static String of(ChangeRead read, SqlBatch batch) {
    RowAccess access = RowAccess.of(read.extent().access());
    List<StoredColumn> columns =
        read.columns().stream()
            .filter(column -> column.isRead() && !column.seventhDigit())
            .toList();
    String rows = SqlBatch.changeTable(read.instance());
    if (!access.computed().isEmpty()) {
      rows = withComputed(rows, columns, access);
    }
    return access.filter() == null ? rows : filtered(rows, columns, read, access, batch);
  }

  /**
   * In a query of its own, where the definitions' names can only mean the change table's columns.
   */
  private static String withComputed(String rows, List<StoredColumn> columns, RowAccess access) {
    Stream<String> needed =
        Stream.of(
                PLACE.stream(),
                Stream.of("__$operation", "__$update_mask"),
                columns.stream().map(StoredColumn::sourceName),
                Stream.ofNullable(access.filter()).flatMap(filter -> filter.columns().stream()))
            .flatMap(names -> names);
    return "(SELECT %s FROM %s)"
        .formatted(
            needed
                .distinct()
                .map(
                    name ->
                        Optional.ofNullable(access.computed().get(name))
                                .map(value -> value + " AS ")
                                .orElse("")
                            + SqlBatch.name(name))
                .collect(Collectors.joining(", ")),
            rows);
  }

  /**
   * An update whose other image does not match is a delete or an insert. Its before image then
   * needs the large values that the update left as they were, which only that other image has.
   */
  private static String filtered(
      String rows, List<StoredColumn> columns, ChangeRead read, RowAccess access, SqlBatch batch) {
    String paired = String.join(" AND ", access.conditions("other", batch));
    List<String> values = new ArrayList<>();
    PLACE.forEach(name -> values.add("own." + SqlBatch.name(name)));
    values.add("own.[__$update_mask]");
    values.add(
        "CASE WHEN own.[__$operation] < 3 OR %s THEN own.[__$operation] ELSE own.[__$operation] - 2 END AS [__$operation]"
            .formatted(paired));
    for (StoredColumn column : columns) {
      String name = SqlBatch.name(column.sourceName());
      values.add(
          column.sourceType().isLarge()
                  && read.oldImages() == ChangeRead.OldImages.COMPLETED
                  && column.ordinal() > 0
              ? "CASE WHEN own.[__$operation] = 3 AND sys.fn_cdc_is_bit_set(%s, own.[__$update_mask]) = 0 THEN other.%s ELSE own.%2$s END AS %2$s"
                  .formatted(column.ordinal(), name)
              : "own." + name);
    }
    return """
        (SELECT %s
        FROM %s AS own LEFT JOIN %2$s AS other ON own.[__$operation] > 2 AND other.[__$operation] = 7 - own.[__$operation]
          AND other.[__$start_lsn] = own.[__$start_lsn] AND other.[__$command_id] = own.[__$command_id] AND other.[__$seqval] = own.[__$seqval]
        WHERE %s)"""
        .formatted(
            String.join(", ", values), rows, String.join(" AND ", access.conditions("own", batch)));
  }
}
