package io.tailrace.core.apply;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What one comparison has found. It counts every difference, and keeps the first. */
public final class Findings {
  private static final int MOST_LISTED = 1000;

  private final List<Difference> listed = new ArrayList<>();
  long sourceRows;
  long inFlight;
  boolean awaitsChanges;
  boolean hasDuplicates;
  private long differences;

  public long sourceRows() {
    return sourceRows;
  }

  /** How many keys were not judged, because they changed during or after the scan. */
  public long inFlight() {
    return inFlight;
  }

  public long differences() {
    return differences;
  }

  /** The first differences, in key order. */
  public List<Difference> listed() {
    return List.copyOf(listed);
  }

  /** Whether changes that are not applied yet would undo a repair, or fail on it. */
  public boolean awaitsChanges() {
    return awaitsChanges;
  }

  /** Whether the lake has several rows for one key. */
  public boolean hasDuplicates() {
    return hasDuplicates;
  }

  void add(Supplier<Difference> difference) {
    if (++differences <= MOST_LISTED) {
      listed.add(difference.get());
    }
  }
}
