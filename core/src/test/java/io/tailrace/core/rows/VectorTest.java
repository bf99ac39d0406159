package io.tailrace.core.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VectorTest {
  @Test
  void rangesKeepTheirNullsWhereverTheLastOneLies() {
    Random random = new Random(1);
    for (DataType type : List.of(DataType.LONG, DataType.STRING)) {
      Vector target = new Vector(type);
      List<Object> expected = new ArrayList<>();
      for (int round = 0; round < 300; round++) {
        Vector source = new Vector(type);
        List<Object> values = new ArrayList<>();
        int nullsBefore = random.nextInt(3) * random.nextInt(40);
        for (long row = 0; row < 80; row++) {
          Object value = type.heldAsBytes() ? "v" + row : (Object) row;
          values.add(row < nullsBefore && random.nextBoolean() ? null : value);
          Values.add(source, values.get((int) row));
        }
        int from = random.nextInt(80);
        int to = from + random.nextInt(81 - from);
        target.addRange(source, from, to);
        expected.addAll(values.subList(from, to));
      }
      assertThat(
              IntStream.range(0, target.size()).mapToObj(row -> Values.get(target, row)).toList())
          .isEqualTo(expected);
      assertThat(target.nullCount()).isEqualTo(Collections.frequency(expected, null));
      assertThat(target.emptyLike().size()).isZero();
    }
  }

  @Test
  void gatheredRowsKeepTheirValuesAndNulls() {
    Random random = new Random(1);
    for (DataType type : List.of(DataType.LONG, DataType.STRING)) {
      Vector target = new Vector(type);
      List<Object> expected = new ArrayList<>();
      for (int round = 0; round < 100; round++) {
        Vector[][] batches = new Vector[40][];
        int[] rows = new int[batches.length];
        int count = random.nextInt(batches.length);
        for (int i = 0; i < count; i++) {
          Vector source =
              Values.nulls(type, round < 3 ? 0 : random.nextInt(2) * random.nextInt(30));
          for (long row = random.nextInt(40); row >= 0; row--) {
            Values.add(source, type.heldAsBytes() ? "v".repeat((int) row) : (Object) row);
          }
          batches[i] = new Vector[] {null, source};
          rows[i] = random.nextInt(source.size());
          expected.add(Values.get(source, rows[i]));
        }
        target.gather(batches, 1, rows, count);
        int nulls = round < 3 ? 0 : random.nextInt(3);
        target.addNulls(nulls);
        expected.addAll(Collections.nCopies(nulls, null));
      }
      assertThat(
              IntStream.range(0, target.size()).mapToObj(row -> Values.get(target, row)).toList())
          .isEqualTo(expected);
    }
  }
}
