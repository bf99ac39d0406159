package io.tailrace.cli.output;

import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;

/** Lines of aligned columns. Its widths come from the rows that it is given first. */
public final class TextTable {
  /** One long value must not push every other row's later columns off the screen. */
  private static final int WIDEST_PADDED = 100;

  private final List<String> header;
  private final IntPredicate alignsRight;
  private final int[] widths;

  public TextTable(List<String> header, List<List<String>> firstRows, IntPredicate alignsRight) {
    this.header = header;
    this.alignsRight = alignsRight;
    this.widths = new int[header.size()];
    measure(header);
    firstRows.forEach(this::measure);
  }

  private void measure(List<String> row) {
    for (int i = 0; i < widths.length; i++) {
      int width = Math.min(width(Terminal.printable(row.get(i))), WIDEST_PADDED);
      widths[i] = Math.max(widths[i], width);
    }
  }

  /** The names and the rule below them. */
  public String heading() {
    return line(header) + line(Arrays.stream(widths).mapToObj("-"::repeat).toList());
  }

  public String line(List<String> row) {
    StringJoiner line = new StringJoiner("  ", "", "\n");
    for (int i = 0; i < widths.length; i++) {
      String cell = Terminal.printable(row.get(i));
      String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
      boolean last = i == widths.length - 1;
      line.add(alignsRight.test(i) ? padding + cell : last ? cell : cell + padding);
    }
    return line.toString();
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
