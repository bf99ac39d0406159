package io.tailrace.simulator.storage;

import org.jspecify.annotations.Nullable;

/**
 * Walks a range of an index. It holds nothing between rows, so like a real locking scan it can miss
 * or repeat a row whose key moves. It needs no closing.
 */
public final class Scan implements Rows {
  private final TableReader reader;
  private final RowTree tree;
  private final KeyRange range;
  private final boolean backwards;
  private RowTree.@Nullable Position position;
  private long changeCount;
  private @Nullable Row last;

  Scan(TableReader reader, RowTree tree, KeyRange range, boolean backwards) {
    this.reader = reader;
    this.tree = tree;
    this.range = range;
    this.backwards = backwards;
  }

  /** It may wait for a lock. */
  @Override
  public @Nullable Row next() {
    reader.transaction.client().checkCancelled();
    while (true) {
      Row blocked;
      boolean claimed;
      synchronized (reader.contents) {
        RowTree.Position place = place();
        Row row;
        for (; ; step(place)) {
          row = place.row();
          if (row == null || range.locate(row.values) != 0) {
            return null;
          }
          if (!isHidden(row)) {
            break;
          }
        }
        claimed = reader.waitsForClaims;
        if (isReadable(row)) {
          step(place);
          last = row;
          return row;
        }
        blocked = row;
      }
      reader.awaitRow(blocked, claimed);
      position = null;
    }
  }

  /** Whether the version is not for this reader, whatever other transactions go on to do. */
  private boolean isHidden(Row row) {
    return switch (reader.view) {
      case DIRTY -> row.deleter != null;
      case VERSIONED -> !row.visibleAt(reader.snapshot, reader.transaction);
      case COMMITTED -> isLocked(row) ? reader.skipsLockedRows : row.deleter != null;
    };
  }

  /** Looks at the deleter again, because a commit takes no latch and may have just happened. */
  private boolean isReadable(Row row) {
    return switch (reader.view) {
      case DIRTY -> true;
      case VERSIONED -> !reader.claimsRows() || (!isLocked(row) && reader.claim(row));
      case COMMITTED ->
          !isLocked(row) && row.deleter == null && (!reader.claimsRows() || reader.claim(row));
    };
  }

  private boolean isLocked(Row row) {
    Transaction own = reader.transaction;
    return (reader.waitsForClaims ? row.holderOtherThan(own) : row.writerOtherThan(own)) != null;
  }

  private void step(RowTree.Position place) {
    if (backwards) {
      place.back();
    } else {
      place.forward();
    }
  }

  private RowTree.Position place() {
    if (position == null || changeCount != tree.changeCount()) {
      changeCount = tree.changeCount();
      position = tree.seek(this::liesBeforeStart);
      if (backwards) {
        position.back();
      }
    }
    return position;
  }

  /** Whether the row is on the low side of the gap from which the scan goes on. */
  private boolean liesBeforeStart(Row row) {
    int order;
    if (last == null) {
      order = range.locate(row.values);
      return backwards ? order <= 0 : order < 0;
    }
    // A unique key is read once, even if its row was deleted and inserted again meanwhile.
    boolean unique = tree.index != null && tree.index.unique() && tree.index.filter() == null;
    order = unique ? tree.keys.compare(row.values, last.values) : tree.compare(row, last);
    return backwards ? order < 0 : order <= 0;
  }
}
