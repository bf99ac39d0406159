package io.tailrace.engine.job;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Changed copies of lists. */
final class Lists {
  private Lists() {}

  static <T> List<T> plus(List<T> first, List<T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return Collections.unmodifiableList(all);
  }

  static <T> List<T> without(List<T> list, T item) {
    return replaced(list, list.indexOf(item), List.of());
  }

  static <T> List<T> replaced(List<T> list, int index, List<T> replacements) {
    List<T> changed = new ArrayList<>(list);
    changed.remove(index);
    changed.addAll(index, replacements);
    return Collections.unmodifiableList(changed);
  }

  static <T> List<T> mapped(List<T> list, UnaryOperator<T> change) {
    return list.stream().map(change).toList();
  }
}
