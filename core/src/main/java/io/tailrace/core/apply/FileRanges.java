package io.tailrace.core.apply;

import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyRange;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/** Cuts the keys of one apply into ranges that can be written apart, and so in parallel. */
public final class FileRanges {
  /** Some input rows: their keys and their size. */
  public record Span(KeyRange keys, long sizeBytes) implements Serializable {}

  private FileRanges() {}

  /**
   * Covers all keys with ranges of about equal input.
   *
   * @param fileEnds the last keys of files that are rewritten. Each ends a range, so that no new
   *     file reaches across an untouched one and the table stays clustered.
   */
  public static List<KeyRange> plan(List<Span> spans, Collection<Key> fileEnds, long targetBytes) {
    TreeMap<Key, List<Span>> groups = new TreeMap<>();
    fileEnds.forEach(end -> groups.put(end, new ArrayList<>()));
    // New keys past the last file join it, since that is where a growing table adds them.
    groups.pollLastEntry();
    groups.put(Key.HIGHEST, new ArrayList<>());
    for (Span span : spans) {
      Objects.requireNonNull(groups.ceilingEntry(span.keys().last())).getValue().add(span);
    }
    TreeSet<Key> ends = new TreeSet<>(groups.keySet());
    groups.values().forEach(group -> ends.addAll(evenCuts(group, targetBytes)));

    List<KeyRange> ranges = new ArrayList<>();
    Key first = Key.LOWEST;
    for (Key end : ends) {
      ranges.add(new KeyRange(first, end));
      first = end.next();
    }
    return ranges;
  }

  private static List<Key> evenCuts(List<Span> spans, long targetBytes) {
    long total = spans.stream().mapToLong(Span::sizeBytes).sum();
    long parts = Math.round((double) total / targetBytes);
    List<Key> cuts = new ArrayList<>();
    spans.sort(Comparator.comparing(span -> span.keys().last()));
    long passed = 0;
    for (Span span : spans) {
      passed += span.sizeBytes();
      if (cuts.size() + 1 < parts && passed >= (double) total * (cuts.size() + 1) / parts) {
        cuts.add(span.keys().last());
      }
    }
    return cuts;
  }
}
