package io.tailrace.simulator.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole query, as a statement or nested in another. */
public record Select(
    List<CommonTable> with,
    Body body,
    List<Order> orderBy,
    @Nullable Expression offset,
    @Nullable Expression fetch)
    implements Statement {

  /** One query of a WITH clause. */
  public record CommonTable(String name, List<String> columns, Select select) {}

  /** What comes between WITH and ORDER BY. */
  public sealed interface Body {}

  /** One SELECT ... FROM ... block. Commas in FROM are cross joins. */
  public record Block(
      boolean distinct,
      @Nullable Top top,
      List<Item> items,
      @Nullable Name into,
      @Nullable From from,
      @Nullable Expression where,
      List<Expression> groupBy,
      @Nullable Expression having)
      implements Body {}

  public enum SetOperator {
    UNION,
    UNION_ALL,
    EXCEPT,
    INTERSECT
  }

  public record SetOperation(SetOperator operator, Body left, Body right) implements Body {}

  /** A query in parentheses that has an ORDER BY of its own. */
  public record Nested(Select select) implements Body {}

  public record Top(Expression count, boolean percent, boolean withTies) {}

  public record Order(Expression expression, boolean descending) {}

  /** An entry of a select list or an OUTPUT clause. */
  public sealed interface Item {}

  /** {@code *} or {@code t.*}. */
  public record Star(List<String> qualifier) implements Item {}

  public record Value(Expression expression, @Nullable String alias) implements Item {}

  /** {@code @v = x}. The parser writes {@code @v += x} as {@code @v = @v + x}. */
  public record Assign(String variable, Expression expression) implements Item {}
}
