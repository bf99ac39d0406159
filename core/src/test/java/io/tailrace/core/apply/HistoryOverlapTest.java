package io.tailrace.core.apply;

import static io.tailrace.core.apply.Rows.after;
import static io.tailrace.core.apply.Rows.before;
import static io.tailrace.core.apply.Rows.commit;
import static io.tailrace.core.apply.Rows.delete;
import static io.tailrace.core.apply.Rows.insert;
import static io.tailrace.core.apply.Rows.row;
import static io.tailrace.core.apply.Rows.snapshot;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.apply.MergedTable.Keyed;
import io.tailrace.core.model.ScdType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** History depends neither on when the scan met a row nor on where the batches end. */
class HistoryOverlapTest {
  private static final int START = 10;
  private static final int LAST_READ = 15;
  private static final int LAST_COMMIT = 18;

  /** Few, so that a row often returns to an earlier value. Null stands for no row. */
  private static final List<String> VALUES = Arrays.asList("a", "b", "c", null);

  @Property(tries = 2000)
  void historyEqualsTheSourceAtEveryCommit(@ForAll long seed, @ForAll boolean indexed) {
    Random random = new Random(seed);
    List<String> states = new ArrayList<>(Arrays.asList(anyValue(random)));
    List<Rows> commits = new ArrayList<>();
    for (int number = START + 1; number <= LAST_COMMIT; number++) {
      String value = states.get(states.size() - 1);
      List<Rows.Image> images = new ArrayList<>();
      for (int statements = random.nextInt(3); statements > 0; statements--) {
        String next = anyValue(random);
        images.addAll(statement(value, next));
        value = next;
      }
      states.add(value);
      commits.add(commit(number, images.toArray(Rows.Image[]::new)));
    }
    int readAt = random.nextInt(LAST_READ - START + 1);
    String read = states.get(readAt);

    MergedTable table =
        new MergedTable(ScdType.SCD_TYPE_2, indexed ? Keyed.BY_CAPTURE_INDEX : Keyed.BY_SETTING)
            .scanned(START, LAST_READ);
    List<Rows> batch = new ArrayList<>(List.of(read == null ? snapshot() : snapshot(row(1, read))));
    for (int done = 0; done < commits.size(); done++) {
      Rows commit = commits.get(done);
      // With no index, a batch that ends here shows just what a duplicate would, and the table
      // stops.
      boolean ambiguous = !indexed && done < readAt && read != null && states.get(done) == null;
      if (random.nextBoolean() && !ambiguous) {
        table.merge(batch.toArray(Rows[]::new));
        batch.clear();
      }
      batch.add(commit);
    }
    table.merge(batch.toArray(Rows[]::new));

    assertThat(Versions.of(table)).containsExactlyInAnyOrderElementsOf(versions(states));
  }

  private static String anyValue(Random random) {
    return VALUES.get(random.nextInt(VALUES.size()));
  }

  private static List<Rows.Image> statement(String from, String to) {
    if (from == null) {
      return to == null ? List.of() : List.of(insert(1, to));
    }
    return to == null ? List.of(delete(1, from)) : List.of(before(1, from), after(1, to));
  }

  /** One for each stretch of commits that leave the row with one value. */
  private static List<String> versions(List<String> states) {
    List<String> versions = new ArrayList<>();
    int first = 0;
    for (int next = 1; next <= states.size(); next++) {
      boolean isOpen = next == states.size();
      if (isOpen || !Objects.equals(states.get(next), states.get(first))) {
        if (states.get(first) != null) {
          versions.add(
              "1 %s %d..%s"
                  .formatted(states.get(first), START + first, isOpen ? "" : START + next));
        }
        first = next;
      }
    }
    return versions;
  }
}
