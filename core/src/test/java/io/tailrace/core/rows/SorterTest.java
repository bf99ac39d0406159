package io.tailrace.core.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SorterTest {
  private record Entry(Key key, long arrival) {}

  /** Keys share a start, end in zeros, are prefixes of each other, and differ early or late. */
  @Test
  void sortsStablyByUnsignedBytes() {
    Random random = new Random(1);
    byte[] alphabet = {0, 0, 0, 1, -1};
    for (int round = 0; round < 60; round++) {
      int shared = random.nextInt(12);
      List<ColumnBatch> batches = new ArrayList<>();
      List<Entry> expected = new ArrayList<>();
      for (int left = random.nextInt(6); left > 0; left--) {
        ColumnBatch batch = ColumnBatch.empty(List.of(DataType.LONG, DataType.BINARY));
        int rows = new int[] {0, 1, 7, 64, 3000}[random.nextInt(5)];
        for (int row = 0; row < rows; row++) {
          byte[] key = new byte[shared + random.nextInt(12)];
          for (int i = 0; i < key.length; i++) {
            key[i] = i < shared ? 7 : alphabet[random.nextInt(alphabet.length)];
          }
          batch.column(0).addLong(expected.size());
          batch.column(1).addBytes(key);
          expected.add(new Entry(Key.at(batch.column(1), row), expected.size()));
        }
        batches.add(batch);
      }
      expected.sort(Comparator.comparing(Entry::key));

      List<Entry> sorted = new ArrayList<>();
      Sorter.sort(
          batches,
          batch -> {
            for (int row = 0; row < batch.rowCount(); row++) {
              sorted.add(new Entry(Key.at(batch.column(1), row), batch.column(0).getLong(row)));
            }
          });

      assertThat(sorted).isEqualTo(expected);
    }
  }
}
