package io.tailrace.proof.oracle;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Cursors and full reads: each row is as the source had it at some time since its round began. */
record RoundYardstick(Model model, boolean snapshotIsolation) implements Yardstick {
  @Override
  public void check(Version version, List<Row> rows, List<Row> before) {
    // A round's position ends in 1, and that of the comparison of keys before it in 0.
    if (version.position().endsWith("0")) {
      Window window = window(version, version.claim());
      Predicate<Row> wasThere = window.among(before);
      Set<Row> keys = Rows.keys(before, version.target().key());
      window.requireBlend(rows, row -> wasThere.test(row) && window.everHasKey(row), row -> false);
      window.requireLastingKeys(rows, keys::contains);
    } else {
      require(version, rows, version.claim(), before);
    }
  }

  @Override
  public void requireAt(Version version, List<Row> rows, Claim claim) {
    require(version, rows, claim, rows);
  }

  private void require(Version version, List<Row> rows, Claim claim, List<Row> before) {
    Target target = version.target();
    Window window = window(version, claim);
    if (target.method() == Method.CURSOR) {
      // A row that goes after the keys were compared stays as it was until the next round.
      Predicate<Row> wasThere = window.among(before);
      window.requireBlend(
          rows,
          row -> wasThere.test(row) && window.everHasKey(row) && !window.alwaysHasKey(row),
          row -> true);
    } else if (snapshotIsolation && !target.keyIsIndexed()) {
      window.requireOne(rows, ", read in one scan");
    } else {
      window.requireBlend(rows, row -> false, row -> true);
    }
  }

  private Window window(Version version, Claim claim) {
    return new Window(
        version, model.timeline.since(claim.time(), claim.notBefore(), version.target()), model);
  }
}
