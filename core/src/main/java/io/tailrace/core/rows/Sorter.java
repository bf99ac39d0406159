package io.tailrace.core.rows;

import java.util.List;
import java.util.function.Consumer;

/** Sorts rows by their last column, the key. Rows with equal keys keep their order. */
public final class Sorter {
  private final List<ColumnBatch> batches;
  private final Vector[] keys;

  private Sorter(List<ColumnBatch> batches) {
    this.batches = batches;
    this.keys = batches.stream().map(ColumnBatch::lastColumn).toArray(Vector[]::new);
  }

  public static void sort(List<ColumnBatch> batches, Consumer<ColumnBatch> sorted) {
    new Sorter(batches).sort(sorted);
  }

  private void sort(Consumer<ColumnBatch> sorted) {
    // A place is a batch's index in the high half and a row's in the low.
    long[] places = new long[batches.stream().mapToInt(ColumnBatch::rowCount).sum()];
    int count = 0;
    boolean inOrder = true;
    for (int batch = 0; batch < keys.length; batch++) {
      for (int row = 0; row < keys[batch].size(); row++) {
        places[count] = (long) batch << Integer.SIZE | row;
        inOrder = inOrder && (count == 0 || compare(places[count - 1], places[count]) <= 0);
        count++;
      }
    }
    if (inOrder) {
      batches.stream().filter(batch -> batch.rowCount() > 0).forEach(sorted);
      return;
    }
    mergeSort(places.clone(), places, 0, count);
    Batcher out = new Batcher(batches.get(0).types(), sorted);
    for (long place : places) {
      out.add(batches.get((int) (place >>> Integer.SIZE)), (int) place);
    }
    out.flush();
  }

  /** The JDK sorts primitives only by value, and an object for each row would double the memory. */
  private void mergeSort(long[] source, long[] target, int from, int to) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    mergeSort(target, source, from, middle);
    mergeSort(target, source, middle, to);
    if (compare(source[middle - 1], source[middle]) <= 0) {
      System.arraycopy(source, from, target, from, to - from);
      return;
    }
    for (int i = from, left = from, right = middle; i < to; i++) {
      boolean takeLeft =
          right == to || (left < middle && compare(source[left], source[right]) <= 0);
      target[i] = takeLeft ? source[left++] : source[right++];
    }
  }

  private int compare(long one, long other) {
    return keys[(int) (one >>> Integer.SIZE)].compareBytes(
        (int) one, keys[(int) (other >>> Integer.SIZE)], (int) other);
  }
}
