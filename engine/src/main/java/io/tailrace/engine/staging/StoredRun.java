package io.tailrace.engine.staging;

import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.engine.spill.SortedRun;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SortedRun} inside a {@link StoredJob}.
 *
 * @param inline always null, since staging moves every run into a file
 */
record StoredRun(RowKind kind, String path, @Nullable String inline, List<Span> spans) {

  record Span(Keys keys, long sizeBytes) {}

  record Keys(Key first, Key last) {
    static Keys of(KeyRange keys) {
      return new Keys(keys.first(), keys.last());
    }

    KeyRange load() {
      return new KeyRange(first, last);
    }
  }

  static List<StoredRun> of(List<SortedRun> runs) {
    return runs.stream().map(StoredRun::of).toList();
  }

  private static StoredRun of(SortedRun run) {
    return new StoredRun(
        run.kind(),
        Objects.requireNonNull(run.path()),
        null,
        run.spans().stream()
            .map(span -> new Span(Keys.of(span.keys()), span.sizeBytes()))
            .toList());
  }

  static List<SortedRun> load(List<StoredRun> runs) {
    return runs.stream().map(StoredRun::load).toList();
  }

  private SortedRun load() {
    return new SortedRun(
        kind,
        path,
        null,
        spans.stream()
            .map(span -> new FileRanges.Span(span.keys().load(), span.sizeBytes()))
            .toList());
  }
}
