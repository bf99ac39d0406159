package io.tailrace.core.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FileRangesTest {
  @Test
  void noInputOrLessThanTheTargetIsOneRange() {
    assertThat(FileRanges.plan(List.of(), List.of(), 100)).containsExactly(KeyRange.ALL);
    assertThat(FileRanges.plan(spans(9, 10), List.of(), 100)).containsExactly(KeyRange.ALL);
  }

  @Test
  void largeInputIsCutIntoEqualRanges() {
    assertThat(ends(spans(30, 10), List.of())).containsExactly(key(10), key(20), Key.HIGHEST);
  }

  @Test
  void aRemainderIsSpreadAndMakesNoSmallFile() {
    assertThat(ends(spans(22, 10), List.of())).containsExactly(key(11), Key.HIGHEST);
  }

  @Test
  void rangesAreEqualInBytesAndNotInKeys() {
    List<FileRanges.Span> spans = List.of(span(4, 30), span(1, 100), span(3, 40), span(2, 30));

    assertThat(ends(spans, List.of())).containsExactly(key(1), Key.HIGHEST);
  }

  @Test
  void eachRewrittenFileEndsARangeButTheLastTakesTheKeysBeyondIt() {
    assertThat(ends(spans(30, 1), List.of(key(20), key(5), key(12))))
        .containsExactly(key(5), key(12), Key.HIGHEST);
  }

  @Test
  void onlyTheFileThatGrewIsSplit() {
    List<FileRanges.Span> spans = List.of(span(1, 100), span(2, 100), span(3, 10), span(4, 10));

    assertThat(ends(spans, List.of(key(2), key(4)))).containsExactly(key(1), key(2), Key.HIGHEST);
  }

  @Property(tries = 200)
  void everyKeyIsInExactlyOneRange(
      @ForAll @Size(max = 30) List<@IntRange(max = 40) Integer> keys,
      @ForAll @Size(max = 5) List<@IntRange(max = 40) Integer> fileEnds,
      @ForAll @IntRange(min = 1, max = 500) int targetBytes) {
    List<KeyRange> ranges =
        FileRanges.plan(
            keys.stream().map(key -> span(key, 50)).toList(),
            fileEnds.stream().map(FileRangesTest::key).toList(),
            targetBytes);

    for (int number = 0; number <= 41; number++) {
      for (Key key : List.of(Key.LOWEST, key(number), key(number).next())) {
        assertThat(ranges).filteredOn(new KeyRange(key, key)::overlaps).hasSize(1);
      }
    }
  }

  /** The last key of each range, for a target of 100 bytes. */
  private static List<Key> ends(List<FileRanges.Span> spans, List<Key> fileEnds) {
    return FileRanges.plan(spans, fileEnds, 100).stream().map(KeyRange::last).toList();
  }

  private static List<FileRanges.Span> spans(int count, long bytesEach) {
    return IntStream.rangeClosed(1, count).mapToObj(key -> span(key, bytesEach)).toList();
  }

  private static FileRanges.Span span(int key, long bytes) {
    return new FileRanges.Span(new KeyRange(key(key), key(key)), bytes);
  }

  private static Key key(int number) {
    return Key.parse("01%02x".formatted(number));
  }
}
