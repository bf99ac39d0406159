package io.tailrace.engine.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.spill.Runs;
import io.tailrace.engine.table.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CompactionPlannerTest {
  @Test
  void eightSmallFilesOfLikeSizeAreMergedAndSevenAreNot() {
    List<DataFile> files = new ArrayList<>(files("larger", 7, 20));
    files.addAll(files("tiny", 7, 1));
    assertThat(choose(files)).isEmpty();

    files.add(Samples.file("eighth", 2));

    assertThat(choose(files)).hasSize(8).allMatch(file -> file.rowCount() <= 2);
  }

  @Test
  void theSmallestFullTierGoesFirst() {
    List<DataFile> files = new ArrayList<>(files("larger", 8, 20));
    files.addAll(files("tiny", 9, 1));

    assertThat(choose(files)).isEqualTo(files("tiny", 9, 1));
  }

  @Test
  void aFileWithManyRowsIsNotSmallHoweverWellItCompresses() {
    assertThat(choose(files("full", 30, Samples.LIMITS.floorRows()))).isEmpty();
  }

  @Test
  void theWidestOfMoreThanSixteenFilesOverOneKeyAreMerged() {
    List<DataFile> files = new ArrayList<>();
    IntStream.range(0, 8).forEach(i -> files.add(spanning("wide" + i, 0, 200)));
    IntStream.range(0, 8).forEach(i -> files.add(spanning("narrow" + i, 100, 101)));
    assertThat(choose(files)).isEmpty();

    files.add(spanning("narrow", 100, 101));

    assertThat(choose(files)).hasSize(8).allMatch(file -> file.path().startsWith("wide"));
  }

  @Test
  void filesThatLieSideBySideAreLeftAlone() {
    assertThat(
            choose(
                IntStream.range(0, 100)
                    .mapToObj(i -> spanning("f" + i, 2 * i, 2 * i + 1))
                    .toList()))
        .isEmpty();
  }

  private static DataFile spanning(String name, int first, int last) {
    KeyRange keys =
        new KeyRange(Key.parse("%02x".formatted(first)), Key.parse("%02x".formatted(last)));
    return Samples.file(name, 1000).withKeys(Runs.LAYOUT.keyFingerprint(), keys);
  }

  private static List<DataFile> files(String prefix, int count, long rows) {
    return IntStream.range(0, count).mapToObj(i -> Samples.file(prefix + i, rows)).toList();
  }

  private static List<DataFile> choose(List<DataFile> files) {
    return CompactionPlanner.choose(files, Runs.LAYOUT, Samples.LIMITS);
  }
}
