package io.tailrace.cli.sql;

import io.tailrace.cli.output.Terminal;
import io.tailrace.cli.output.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Aligned columns, as wide as the first rows need. */
final class TablePrinter implements ResultPrinter {
  private static final int MEASURED_ROWS = 1000;

  private final Terminal terminal;
  private final List<List<String>> held = new ArrayList<>();
  private List<Column> columns = List.of();
  private @Nullable TextTable layout;
  private long rowCount;

  TablePrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void begin(List<Column> resultColumns) {
    columns = resultColumns;
  }

  @Override
  public void row(List<@Nullable Object> values) {
    held.add(
        values.stream().map(value -> value == null ? "NULL" : ResultFormat.text(value)).toList());
    if (++rowCount >= MEASURED_ROWS) {
      printHeld();
    }
  }

  @Override
  public void end() {
    printHeld();
    terminal.println(
        String.format(Locale.ROOT, "(%,d %s)", rowCount, rowCount == 1 ? "row" : "rows"));
  }

  private void printHeld() {
    if (layout == null) {
      layout =
          new TextTable(
              columns.stream().map(Column::name).toList(), held, i -> columns.get(i).numeric());
      terminal.print(layout.heading());
    }
    for (List<String> row : held) {
      terminal.print(layout.line(row));
    }
    held.clear();
  }
}
