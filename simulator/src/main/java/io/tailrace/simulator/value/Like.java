package io.tailrace.simulator.value;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A compiled LIKE pattern. */
public final class Like {
  /** One test per character of the text; null stands for "%". */
  private final List<@Nullable IntPredicate> steps;

  private final boolean unicode;

  private Like(List<@Nullable IntPredicate> steps, boolean unicode) {
    this.steps = steps;
    this.unicode = unicode;
  }

  /** The type is the one in which text and pattern meet, and gives the collation. */
  public static Like compile(String pattern, @Nullable Character escape, SqlType textType) {
    boolean unicode = textType.kind().isUnicode();
    TextOrder order = textType.collation().order(unicode);
    List<@Nullable IntPredicate> steps = new ArrayList<>();
    int position = 0;
    while (position < pattern.length()) {
      char next = pattern.charAt(position++);
      if (escape != null && next == escape) {
        steps.add(
            position < pattern.length()
                ? literal(pattern.charAt(position++), order)
                : character -> false);
      } else if (next == '%') {
        steps.add(null);
      } else if (next == '_') {
        steps.add(character -> true);
      } else if (next == '[') {
        int end = pattern.indexOf(']', position);
        steps.add(end < 0 ? character -> false : set(pattern.substring(position, end), order));
        position = end < 0 ? pattern.length() : end + 1;
      } else {
        steps.add(literal(next, order));
      }
    }
    return new Like(steps, unicode);
  }

  private static IntPredicate literal(char expected, TextOrder order) {
    return range(expected, expected, order);
  }

  private static IntPredicate range(char first, char last, TextOrder order) {
    long low = order.weight(first);
    long high = order.weight(last);
    return character -> {
      long weight = order.weight((char) character);
      return weight >= low && weight <= high;
    };
  }

  private static IntPredicate set(String members, TextOrder order) {
    boolean negated = members.startsWith("^");
    IntPredicate any = character -> false;
    int i = negated ? 1 : 0;
    while (i < members.length()) {
      int last = i + 2 < members.length() && members.charAt(i + 1) == '-' ? i + 2 : i;
      any = any.or(range(members.charAt(i), members.charAt(last), order));
      i = last + 1;
    }
    return negated ? any.negate() : any;
  }

  /** Trailing spaces of the text count only when it is Unicode. */
  public boolean matches(String text) {
    int shortest = unicode ? text.length() : Values.trimEnd(text).length();
    int step = 0;
    int position = 0;
    int wildcardStep = -1;
    int wildcardPosition = 0;
    while (step < steps.size() || position < shortest) {
      IntPredicate test = step < steps.size() ? steps.get(step) : character -> false;
      if (test == null) {
        wildcardStep = step++;
        wildcardPosition = position;
      } else if (position < text.length() && test.test(text.charAt(position))) {
        step++;
        position++;
      } else if (wildcardStep >= 0 && wildcardPosition < text.length()) {
        step = wildcardStep + 1;
        position = ++wildcardPosition;
      } else {
        return false;
      }
    }
    return true;
  }
}
