package io.tailrace.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.RowSet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class SparseKeyIndexTest {
  @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
  void everyRowOfAWantedKeyIsACandidate(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    // Some share a prefix that is longer than a mark, and some repeat across many marks.
    String prefix = "p".repeat(random.nextInt(3) * 30);
    int spread = 1 << random.nextInt(20);
    List<String> stored =
        texts(random, prefix, 1 + random.nextInt(1 << random.nextInt(17)), spread);
    Set<String> wanted = new TreeSet<>(texts(random, prefix, 20, spread));
    wanted.addAll(
        List.of(
            stored.get(0),
            stored.get(stored.size() - 1),
            stored.get(random.nextInt(stored.size()))));
    SparseKeyIndex marks = new SparseKeyIndex();
    for (int from = 0, to; from < stored.size(); from = to) {
      to = Math.min(stored.size(), from + 1 + random.nextInt(5000));
      marks.add(keys(stored.subList(from, to)));
    }

    RowSet candidates = SparseKeyIndex.candidates(marks.toText(), keys(wanted));

    assertThat(IntStream.range(0, stored.size()).filter(row -> wanted.contains(stored.get(row))))
        .isNotEmpty()
        .allMatch(candidates::contains);
  }

  @Example
  void aKeyNarrowsALargeFileToOneStretch() throws IOException {
    SparseKeyIndex marks = new SparseKeyIndex();
    marks.add(keys(IntStream.range(1_000_000, 1_300_000).mapToObj(String::valueOf).toList()));

    assertThat(SparseKeyIndex.candidates(marks.toText(), keys(List.of("1200001"))).size())
        .isEqualTo(1024);
    assertThat(SparseKeyIndex.candidates(marks.toText(), keys(List.of("0", "2"))).size()).isZero();
  }

  @Example
  void keysOutOfOrderAreRefused() {
    SparseKeyIndex marks = new SparseKeyIndex();
    marks.add(keys(List.of("a", "c")));

    assertThatThrownBy(() -> marks.add(keys(List.of("b")))).hasMessageContaining("key order");
  }

  @Example
  void damagedMarksAreNeverTrusted() {
    SparseKeyIndex marks = new SparseKeyIndex();
    marks.add(keys(List.of("a", "c")));
    byte[] bytes = Base64.getDecoder().decode(marks.toText());
    bytes[6]++;

    assertThatThrownBy(
            () ->
                SparseKeyIndex.candidates(
                    Base64.getEncoder().encodeToString(bytes), keys(List.of("a"))))
        .hasMessageContaining("checksum");
  }

  private static List<String> texts(Random random, String prefix, int count, int spread) {
    return random.ints(count, 0, spread).mapToObj(number -> prefix + number).sorted().toList();
  }

  private static Vector keys(Collection<String> texts) {
    Vector column = new Vector(DataType.STRING);
    texts.forEach(text -> column.addBytes(text.getBytes(StandardCharsets.UTF_8)));
    return KeyEncoder.encode(List.of(column));
  }
}
