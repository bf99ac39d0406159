package io.tailrace.simulator.storage;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The row versions of one index, in a sorted list of sorted pages. The caller holds the latch. */
final class RowTree {
  private static final int PAGE_ROWS = 256;

  private static final class Page {
    Row[] rows = new Row[8];
    int size;
  }

  /** A place in the tree. It holds only until the next change. */
  final class Position {
    private int page;
    private int slot;

    private Position(int page, int slot) {
      this.page = page;
      this.slot = slot;
    }

    /** Null off either end. */
    @Nullable Row row() {
      return page < 0 || page >= pages.size() ? null : pages.get(page).rows[slot];
    }

    void forward() {
      if (++slot >= pages.get(page).size) {
        page++;
        slot = 0;
      }
    }

    void back() {
      if (--slot < 0 && --page >= 0) {
        slot = pages.get(page).size - 1;
      }
    }
  }

  /** Null for a heap. */
  final @Nullable Index index;

  final KeyOrder keys;

  /** No page is empty. */
  private final List<Page> pages = new ArrayList<>();

  private long changeCount;

  RowTree(TableDefinition definition, @Nullable Index index, List<Row> rows) {
    this.index = index;
    keys = new KeyOrder(definition, index == null ? List.of() : index.keys());
    List<Row> sorted = new ArrayList<>(rows);
    sorted.sort(this::compare);
    sorted.forEach(this::append);
  }

  long changeCount() {
    return changeCount;
  }

  int compare(Row left, Row right) {
    int order = keys.compare(left.values, right.values);
    return order != 0 ? order : Long.compare(left.id, right.id);
  }

  /** The first place whose row is not {@code before}, which must hold for a prefix of the tree. */
  Position seek(Predicate<Row> before) {
    int low = 0;
    int high = pages.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      Page page = pages.get(middle);
      if (before.test(page.rows[page.size - 1])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == pages.size()) {
      return new Position(low, 0);
    }
    Page page = pages.get(low);
    int first = 0;
    int last = page.size - 1;
    while (first < last) {
      int middle = (first + last) >>> 1;
      if (before.test(page.rows[middle])) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return new Position(low, first);
  }

  /** Adds a version, and tells whether another one has the same key. */
  boolean add(Row row) {
    changeCount++;
    if (pages.isEmpty()) {
      append(row);
      return false;
    }
    Page lastPage = pages.get(pages.size() - 1);
    Row last = lastPage.rows[lastPage.size - 1];
    int order = keys.compare(last.values, row.values);
    if (order < 0 || (order == 0 && last.id <= row.id)) {
      append(row);
      return order == 0;
    }
    // Newest first, so that a row changed many times is not found behind all its old versions.
    Position place = seek(other -> compare(other, row) < 0);
    boolean shared = hasKeyOf(place.row(), row);
    int page = place.page;
    int slot = place.slot;
    place.back();
    shared = shared || hasKeyOf(place.row(), row);
    insert(page, slot, row);
    return shared;
  }

  void remove(Row row) {
    changeCount++;
    Position place = seek(other -> compare(other, row) < 0);
    while (requireNonNull(place.row(), "the row is in its index") != row) {
      place.forward();
    }
    Page page = pages.get(place.page);
    page.size--;
    // Shifting the spare slot too clears the reference that would keep the last row alive.
    System.arraycopy(page.rows, place.slot + 1, page.rows, place.slot, page.size - place.slot + 1);
    if (page.size == 0) {
      pages.remove(place.page);
    }
  }

  private boolean hasKeyOf(@Nullable Row other, Row row) {
    return other != null && keys.compare(other.values, row.values) == 0;
  }

  private void append(Row row) {
    if (pages.isEmpty() || pages.get(pages.size() - 1).size == PAGE_ROWS) {
      pages.add(new Page());
    }
    insert(pages.size() - 1, pages.get(pages.size() - 1).size, row);
  }

  private void insert(int pageNumber, int slot, Row row) {
    Page page = pages.get(pageNumber);
    if (page.size + 1 == page.rows.length) {
      page.rows = Arrays.copyOf(page.rows, Math.min(page.rows.length * 4, PAGE_ROWS + 2));
    }
    System.arraycopy(page.rows, slot, page.rows, slot + 1, page.size - slot);
    page.rows[slot] = row;
    if (++page.size > PAGE_ROWS) {
      int half = page.size / 2;
      Page upper = new Page();
      upper.rows = Arrays.copyOfRange(page.rows, half, half + PAGE_ROWS + 2);
      upper.size = page.size - half;
      page.rows = Arrays.copyOf(Arrays.copyOf(page.rows, half), PAGE_ROWS + 2);
      page.size = half;
      pages.add(pageNumber + 1, upper);
    }
  }
}
