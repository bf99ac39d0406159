package io.tailrace.engine.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.rows.KeyRange;
import io.tailrace.engine.spill.Runs;
import io.tailrace.engine.spill.Runs.Row;
import io.tailrace.engine.spill.SortedRun;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergePassesTest {
  private static final int WIDTH = 4;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"5,1000000", "17,1", "70,40", "70,1000000"})
  void fewRunsSpanAKeyAndEachKeysRowsStayInOrder(int runCount, int keyCount) {
    Runs runs = new Runs(folder);
    Random random = new Random(runCount);
    List<Row> all = new ArrayList<>();
    List<SortedRun> given = new ArrayList<>();
    for (int i = 0; i < runCount; i++) {
      int from = all.size();
      random
          .longs(10 + random.nextInt(60), 0, keyCount)
          .forEach(key -> all.add(new Row(key, all.size())));
      given.add(runs.write(List.of(all.subList(from, all.size()))));
    }

    List<SortedRun> result = regroup(given, runs);

    for (SortedRun run : result) {
      KeyRange start = new KeyRange(run.keys().first(), run.keys().first());
      assertThat(result)
          .filteredOn(other -> other.keys().overlaps(start))
          .hasSizeLessThanOrEqualTo(WIDTH);
    }
    Comparator<Row> byKey = Comparator.comparingLong(Row::key);
    assertThat(
            result.stream()
                .flatMap(run -> runs.read(run, KeyRange.ALL).stream())
                .sorted(byKey)
                .toList())
        .isEqualTo(all.stream().sorted(byKey).toList());
  }

  @Test
  void runsThatFollowOneAnotherAreLeftAlone() {
    Runs runs = new Runs(folder);
    List<SortedRun> given =
        LongStream.range(0, 20)
            .mapToObj(i -> runs.write(List.of(List.of(new Row(i, 0), new Row(i + 1, 0)))))
            .toList();

    assertThat(regroup(given, runs)).isSameAs(given);
  }

  /** Steps end in any order, so these end last first. */
  private static List<SortedRun> regroup(List<SortedRun> given, Runs runs) {
    TaskLimits limits = new TaskLimits(runs.context.limits(), 2, Duration.ZERO);
    MergePasses passes = MergePasses.NONE.planned(given, Runs.LAYOUT, limits);
    while (!passes.done()) {
      List<Step<MergePasses, ?>> steps =
          new ArrayList<>(passes.steps(Runs.LAYOUT, Runs.FOLDER, limits));
      Collections.reverse(steps);
      for (Step<MergePasses, ?> step : steps) {
        passes = after(passes, step, runs).planned(given, Runs.LAYOUT, limits);
      }
    }
    return passes.result(given);
  }

  private static <R> MergePasses after(MergePasses passes, Step<MergePasses, R> step, Runs runs) {
    return step.advance().apply(passes, step.task().run(runs.context), Duration.ZERO);
  }
}
