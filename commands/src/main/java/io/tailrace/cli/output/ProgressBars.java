package io.tailrace.cli.output;

import io.tailrace.engine.table.TableReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A line with a bar for each table. */
final class ProgressBars {
  private static final int MOST_LINES = 15;
  private static final int BAR_WIDTH = 20;
  private static final int WIDEST_NAME = 30;

  private ProgressBars() {}

  /** When there are too many for the screen, the tables with work left come first. */
  static List<String> lines(List<TableReport> tables) {
    List<TableReport> shown =
        tables.size() <= MOST_LINES
            ? tables
            : tables.stream()
                .sorted(Comparator.comparing(TableReport::state))
                .limit(MOST_LINES - 1)
                .toList();
    int nameWidth = shown.stream().mapToInt(table -> name(table).length()).max().orElse(1);
    List<String> lines = new ArrayList<>();
    for (TableReport table : shown) {
      String layout = "%-" + nameWidth + "s  %s  %-12s %,11d rows";
      lines.add(
          String.format(Locale.ROOT, layout, name(table), bar(table), table.state(), table.rows()));
    }
    if (shown.size() < tables.size()) {
      lines.add("and " + (tables.size() - shown.size()) + " more tables");
    }
    return lines;
  }

  private static String name(TableReport table) {
    String name = table.destination().toString();
    return name.length() <= WIDEST_NAME
        ? name
        : "…" + name.substring(name.length() - WIDEST_NAME + 1);
  }

  /** Only a table that has caught up gets a full bar, since the server's row count is a guess. */
  private static String bar(TableReport table) {
    long filled =
        switch (table.state()) {
          case SNAPSHOTTING ->
              Math.min(
                  BAR_WIDTH - 1,
                  BAR_WIDTH * table.snapshotRows() / Math.max(1, table.estimatedRows()));
          case BEHIND -> BAR_WIDTH - 1;
          case SETTLING, CURRENT -> BAR_WIDTH;
          case FAILED -> 0;
        };
    return "█".repeat((int) filled) + "░".repeat(BAR_WIDTH - (int) filled);
  }
}
