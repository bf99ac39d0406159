package io.tailrace.simulator.storage;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One statement's reading of CHANGETABLE(CHANGES): a row for each key that changed after a version.
 */
public final class NetChanges {
  private final Client client;
  private final ChangeHistory history;
  private final TableDefinition definition;
  private final long since;
  private final long head;
  private final RowTree tree;

  /** The table must be tracked. */
  public NetChanges(TableReader table, long sinceVersion) {
    Database database = table.table.database();
    long snapshot = table.transaction.versionedSnapshot(database);
    client = table.transaction.client();
    history = requireNonNull(table.changeHistory());
    definition = ChangeHistory.shape(database, table.definition());
    since =
        Math.max(sinceVersion, Objects.requireNonNullElse(history.cleanupVersion(snapshot), 0L));
    head = database.changeVersions().head(snapshot);
    tree = history.covering(since, head);
  }

  /** The columns of the rows, with the key that orders them as the clustered index. */
  public TableDefinition definition() {
    return definition;
  }

  public Rows scan(KeyRange range, boolean backwards) {
    return new Rows() {
      private RowTree.@Nullable Position place;
      private long changeCount;
      private @Nullable Row lastKey;

      @Override
      public @Nullable Row next() {
        client.checkCancelled();
        synchronized (history) {
          if (place == null || changeCount != tree.changeCount()) {
            changeCount = tree.changeCount();
            place = tree.seek(this::liesBeforeStart);
            if (backwards) {
              place.back();
            }
          }
          for (Row row = place.row();
              row != null && range.locate(row.values) == 0;
              row = place.row()) {
            lastKey = row;
            Row net = fold(row, place, backwards);
            if (net != null) {
              return net;
            }
          }
          return null;
        }
      }

      private boolean liesBeforeStart(Row row) {
        if (lastKey == null) {
          return range.locate(row.values) < (backwards ? 1 : 0);
        }
        return tree.keys.compare(row.values, lastKey.values) < (backwards ? 0 : 1);
      }
    };
  }

  /** Passes over the changes of one key. Null if none of them is wanted. */
  private @Nullable Row fold(Row key, RowTree.Position place, boolean backwards) {
    Row first = null;
    Row last = null;
    Long created = null;
    for (Row row = key;
        row != null && (row == key || tree.keys.compare(row.values, key.values) == 0);
        row = place.row()) {
      long version = ChangeHistory.version(row);
      if (version > since && version <= head) {
        first = first == null || backwards ? row : first;
        last = last == null || !backwards ? row : last;
        if (is(row, ChangeHistory.INSERT) && (created == null || !backwards)) {
          created = version;
        }
      }
      if (backwards) {
        place.back();
      } else {
        place.forward();
      }
    }
    if (first == null || last == null || first == last) {
      return last;
    }
    @Nullable Object[] net = last.values.clone();
    net[ChangeHistory.CREATION_VERSION] = created;
    if (!is(last, ChangeHistory.DELETE)) {
      net[ChangeHistory.OPERATION] =
          is(first, ChangeHistory.INSERT) ? ChangeHistory.INSERT : ChangeHistory.UPDATE;
    }
    return new Row(net, last.id, null);
  }

  private static boolean is(Row change, String operation) {
    return operation.equals(change.values[ChangeHistory.OPERATION]);
  }
}
