package io.tailrace.core.model;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A user's condition on a table's rows, taken apart so that none of its text becomes SQL. */
public record Condition(List<Part> parts) implements Serializable {
  public sealed interface Part extends Serializable {}

  /** A keyword, an operator or a bracket, in Tailrace's own spelling. */
  public record Syntax(String text) implements Part {}

  public record Column(String name) implements Part {}

  public record Text(String value) implements Part {}

  public record Numeral(BigDecimal value) implements Part {}

  public List<String> columns() {
    return parts.stream()
        .flatMap(part -> part instanceof Column column ? Stream.of(column.name()) : Stream.empty())
        .distinct()
        .toList();
  }

  /** The same text for the same condition, however it was spaced or quoted. It is stored. */
  String spelled() {
    return parts.stream()
        .map(
            part ->
                part instanceof Syntax syntax
                    ? syntax.text()
                    : part instanceof Column column
                        ? "[" + column.name().toLowerCase(Locale.ROOT) + "]"
                        : part instanceof Numeral number
                            ? number.value().toPlainString()
                            : "'" + ((Text) part).value().replace("'", "''") + "'")
        .collect(Collectors.joining(" "));
  }

  /** The same with each column under another spelling. */
  public Condition withColumns(UnaryOperator<String> spelling) {
    return new Condition(
        parts.stream()
            .map(
                part ->
                    part instanceof Column column
                        ? new Column(spelling.apply(column.name()))
                        : part)
            .toList());
  }
}
