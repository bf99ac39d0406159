package io.tailrace.cli.sql;

import io.tailrace.cli.output.Terminal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CSV with a header. Null is an empty field, and the empty string is {@code ""}. */
final class CsvPrinter implements ResultPrinter {
  private static final String FORMULA_STARTS = "=+-@\t\r";
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[,\"\r\n]");

  private final Terminal terminal;
  private final boolean raw;

  CsvPrinter(Terminal terminal, boolean raw) {
    this.terminal = terminal;
    this.raw = raw;
  }

  @Override
  public void begin(List<Column> columns) {
    line(columns.stream().map(column -> field(column.name())));
  }

  @Override
  public void row(List<@Nullable Object> values) {
    line(values.stream().map(value -> value == null ? "" : field(value)));
  }

  @Override
  public void end() {
    terminal.flush();
  }

  private void line(Stream<String> fields) {
    terminal.print(fields.collect(Collectors.joining(",", "", "\n")));
  }

  private String field(Object value) {
    String text = ResultFormat.text(value);
    if (text.isEmpty()) {
      return "\"\"";
    }
    if (!raw && !(value instanceof Number) && FORMULA_STARTS.indexOf(text.charAt(0)) >= 0) {
      text = "'" + text;
    }
    return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }
}
