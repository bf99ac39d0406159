package io.tailrace.engine.task;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.HashKey;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.ValueHasher;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a source's reader and the spill files, and replaces the values of the hashed
 * columns. Snapshots, changes and comparisons all pass through it.
 */
final class HashingSink implements RowSink {
  /** U+FFFD, which a driver puts in place of text that it cannot decode. */
  private static final String UNDECODED = "\uFFFD";

  private final List<StoredColumn> columns;
  private final List<Integer> checkedKey;
  private final ValueHasher hasher;
  private final RowSink next;

  private HashingSink(TableLayout layout, List<Integer> checkedKey, HashKey key, RowSink next) {
    this.columns = layout.columns();
    this.checkedKey = checkedKey;
    this.hasher = new ValueHasher(key.newMac());
    this.next = next;
  }

  static RowSink ofChanges(TableLayout layout, @Nullable HashKey key, RowSink next) {
    return keyFor(layout, key)
        .<RowSink>map(own -> new HashingSink(layout, List.of(), own, next))
        .orElse(next);
  }

  static RowSink ofSnapshot(TableLayout layout, @Nullable HashKey key, RowSink next) {
    return keyFor(layout, key)
        .<RowSink>map(own -> new HashingSink(layout, layout.key(), own, next))
        .orElse(next);
  }

  /**
   * Empty if no column that is read is hashed. A poll has stopped a table of another key by now.
   */
  static Optional<HashKey> keyFor(TableLayout layout, @Nullable HashKey key) {
    List<StoredColumn> hashed = layout.columns().stream().filter(HashingSink::isHashed).toList();
    if (hashed.stream().anyMatch(column -> key == null || !key.id().equals(column.hashKeyId()))) {
      throw new IllegalStateException("The table's columns are hashed under another key");
    }
    return Optional.ofNullable(hashed.isEmpty() ? null : key);
  }

  @Override
  public void restart() {
    next.restart();
  }

  @Override
  public void accept(ColumnBatch rows) {
    List<Vector> values = new ArrayList<>(rows.columns());
    for (int i = 0; i < columns.size(); i++) {
      if (isHashed(columns.get(i))) {
        if (checkedKey.contains(i)) {
          requireDecoded(columns.get(i), values.get(i));
        }
        values.set(i, hasher.hash(values.get(i)));
      }
    }
    next.accept(new ColumnBatch(values));
  }

  @Override
  public void end() {
    next.end();
  }

  private static boolean isHashed(StoredColumn column) {
    return column.isRead() && column.isHashed();
  }

  /** Two such keys can read alike. A merge notices that in plain text, but not in a hash. */
  private static void requireDecoded(StoredColumn column, Vector values) {
    if (values.type().equals(DataType.STRING)
        && IntStream.range(0, values.size())
            .anyMatch(row -> Values.string(values, row).contains(UNDECODED))) {
      throw new TailraceException(
          ErrorCode.KEY_INVALID,
          "The hashed key column %s holds text that cannot be decoded, so two keys could get one hash."
              .formatted(column.sourceName()),
          "Correct the values that read as U+FFFD, or name another unique key in primary_keys.");
    }
  }
}
