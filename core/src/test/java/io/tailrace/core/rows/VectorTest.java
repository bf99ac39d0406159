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
}
