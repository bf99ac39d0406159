package io.tailrace.cli.sql;

import io.tailrace.cli.output.Terminal;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One line of JSON, with an object for each row. */
final class JsonPrinter implements ResultPrinter {
  private final Terminal terminal;
  private final String opening;
  private final String closing;
  private final Set<String> keys = new LinkedHashSet<>();
  private String separator = "";

  JsonPrinter(Terminal terminal, String opening, String closing) {
    this.terminal = terminal;
    this.opening = opening;
    this.closing = closing;
  }

  /** A join can give two columns one name, and an object would keep only one of them. */
  @Override
  public void begin(List<Column> columns) {
    for (Column column : columns) {
      String key = column.name();
      for (int repeat = 1; !keys.add(key); repeat++) {
        key = column.name() + "_" + repeat;
      }
    }
    terminal.print(opening);
  }

  @Override
  public void row(List<@Nullable Object> values) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    keys.forEach(key -> row.put(key, values.get(row.size())));
    terminal.print(separator + ResultFormat.json(row));
    separator = ",";
  }

  @Override
  public void end() {
    terminal.println(closing);
  }
}
