package io.tailrace.simulator.storage;

import org.jspecify.annotations.Nullable;

/** One version of a row. */
public final class Row {
  final @Nullable Object[] values;

  /** Shared by the versions of one row. It orders a heap, and rows with equal keys. */
  final long id;

  /** Null once every reader can see this version. */
  volatile @Nullable Transaction creator;

  volatile @Nullable Transaction deleter;

  /** Holds the update lock, which keeps out writers but not readers. */
  volatile @Nullable Transaction claimant;

  Row(@Nullable Object[] values, long id, @Nullable Transaction creator) {
    this.values = values;
    this.id = id;
    this.creator = creator;
  }

  /** The values in column order. The array is shared and must not be changed. */
  public @Nullable Object[] values() {
    return values;
  }

  boolean visibleAt(long snapshot, @Nullable Transaction reader) {
    Transaction made = creator;
    Transaction ended = deleter;
    return (made == null || made == reader || made.committedBy(snapshot))
        && (ended == null || (ended != reader && !ended.committedBy(snapshot)));
  }

  /** The other open transaction that has made or ended this version. */
  @Nullable Transaction writerOtherThan(Transaction own) {
    Transaction made = creator;
    if (blocks(made, own)) {
      return made;
    }
    Transaction ended = deleter;
    return blocks(ended, own) ? ended : null;
  }

  /** The other open transaction that has written or claimed this version. */
  @Nullable Transaction holderOtherThan(Transaction own) {
    Transaction claimed = claimant;
    return blocks(claimed, own) ? claimed : writerOtherThan(own);
  }

  private static boolean blocks(@Nullable Transaction other, Transaction own) {
    return other != null && other != own && other.isOpen();
  }
}
