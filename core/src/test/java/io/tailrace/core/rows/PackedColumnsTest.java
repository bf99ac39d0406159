package io.tailrace.core.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PackedColumnsTest {
  private static final List<DataType> TYPES = List.of(DataType.LONG, DataType.BINARY);

  @Test
  void numbersOfEveryWidthAndNullsAnywhereComeBack() {
    Random random = new Random(1);
    for (int bits = 0; bits <= Long.SIZE; bits++) {
      for (int nullsBefore : new int[] {0, 3, 100}) {
        long base = random.nextLong();
        ColumnBatch batch = ColumnBatch.empty(TYPES);
        for (int row = 0; row < 100; row++) {
          boolean isNull = row < nullsBefore && random.nextBoolean();
          byte[] bytes = new byte[random.nextInt(1 + 8 * bits)];
          random.nextBytes(bytes);
          long distance = bits == 0 ? 0 : random.nextLong() >>> (Long.SIZE - bits);
          Values.add(batch.column(0), isNull ? null : base + distance);
          Values.add(batch.column(1), isNull ? null : bytes);
        }
        assertComesBack(batch);
        assertComesBack(batch.slice(2, 60));
        assertComesBack(batch.slice(50, 50));
      }
    }
  }

  @Test
  void theExtremesShareAColumn() {
    ColumnBatch batch = ColumnBatch.empty(TYPES);
    for (long value : new long[] {Long.MAX_VALUE, Long.MIN_VALUE, 0, -1}) {
      batch.column(0).addLong(value);
      batch.column(1).addBytes(new byte[0]);
    }
    assertComesBack(batch);
  }

  @Test
  void closeNumbersTakeOneByteEach() {
    Vector column = new Vector(DataType.LONG);
    for (int row = 0; row < 1000; row++) {
      column.addLong(1_000_000_000_000L + row % 256);
    }
    assertThat(PackedColumns.pack(new ColumnBatch(List.of(column)))).hasSize(1010);
  }

  private static void assertComesBack(ColumnBatch batch) {
    ColumnBatch back = PackedColumns.unpack(PackedColumns.pack(batch), TYPES, batch.rowCount());
    assertThat(back.rowCount()).isEqualTo(batch.rowCount());
    ColumnBatch longer = batch.with(batch.column(0));
    Vector last =
        PackedColumns.unpackLast(PackedColumns.pack(longer), longer.types(), batch.rowCount());
    for (int row = 0; row < batch.rowCount(); row++) {
      assertThat(Values.get(last, row)).isEqualTo(Values.get(batch.column(0), row));
    }
    for (int column = 0; column < TYPES.size(); column++) {
      for (int row = 0; row < batch.rowCount(); row++) {
        assertThat(Values.get(back.column(column), row))
            .isEqualTo(Values.get(batch.column(column), row));
      }
    }
  }
}
