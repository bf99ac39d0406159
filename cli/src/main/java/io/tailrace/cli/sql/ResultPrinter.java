package io.tailrace.cli.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a query's result row by row. */
public interface ResultPrinter {
  record Column(String name, boolean numeric) {}

  void begin(List<Column> columns);

  /** Each value is null, a Boolean, a Number, a String, or a List or Map of those. */
  void row(List<@Nullable Object> values);

  void end();
}
