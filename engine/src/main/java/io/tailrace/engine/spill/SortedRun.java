package io.tailrace.engine.spill;

import io.tailrace.core.apply.FileRanges;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.spi.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Rows sorted by key, in a file or, when they are few, in memory.
 *
 * @param path under the storage; null while the rows are inline
 * @param spans its keys in outline, in order; for a short run, each key by itself
 */
@SuppressWarnings("ArrayRecordComponent") // Runs are never compared, and the bytes never change.
public record SortedRun(
    RowKind kind, @Nullable String path, byte @Nullable [] inline, List<FileRanges.Span> spans)
    implements Serializable {

  public long sizeBytes() {
    return spans.stream().mapToLong(FileRanges.Span::sizeBytes).sum();
  }

  public KeyRange keys() {
    return new KeyRange(spans.get(0).keys().first(), spans.get(spans.size() - 1).keys().last());
  }

  public boolean mayHold(KeyRange keys) {
    int low = 0;
    int high = spans.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (spans.get(middle).keys().last().compareTo(keys.first()) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < spans.size() && spans.get(low).keys().overlaps(keys);
  }

  /** The same rows in a file, which is durable only after a sync. */
  public SortedRun spilled(Storage storage, String folder) throws IOException {
    if (inline == null) {
      return this;
    }
    String file = newPath(folder);
    try (OutputStream out = storage.create(file)) {
      out.write(inline);
    }
    return new SortedRun(kind, file, null, List.of(new FileRanges.Span(keys(), sizeBytes())));
  }

  static String newPath(String folder) {
    return folder + "/" + UUID.randomUUID() + ".run";
  }

  public static TailraceException damaged(String stagedPath) {
    return new TailraceException(
        ErrorCode.STATE_DAMAGED,
        "The staged file %s is missing or damaged.".formatted(stagedPath),
        "Run again: the staged work is discarded and read anew.");
  }
}
