package io.tailrace.simulator.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scalar expression or a search condition. Parentheses leave no node. */
public sealed interface Expression {
  /** True, false or unknown. The parser allows these only where T-SQL takes a condition. */
  sealed interface Condition extends Expression {}

  enum LiteralKind {
    NULL,
    /** Digits alone, of any size. */
    INTEGER,
    DECIMAL,
    FLOAT,
    MONEY,
    STRING,
    UNICODE_STRING,
    BINARY
  }

  /** The text has no quotes, escapes, sign, {@code $} or {@code 0x}. Hex digits come in pairs. */
  record Literal(LiteralKind kind, String text) implements Expression {}

  /** A column with its qualifiers. {@code place.STSrid} is one too, until it is bound. */
  record ColumnReference(List<String> parts) implements Expression {
    public String column() {
      return parts.get(parts.size() - 1);
    }
  }

  /** The name keeps its {@code @} or {@code @@}. */
  record Variable(String name) implements Expression {}

  /** The keyword {@code DEFAULT} in a VALUES row, a SET clause or a procedure's argument. */
  record Default() implements Expression {}

  enum UnaryOperator {
    PLUS,
    MINUS,
    BIT_NOT
  }

  record Unary(UnaryOperator operator, Expression operand) implements Expression {}

  enum BinaryOperator {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MODULO,
    BIT_AND,
    BIT_OR,
    BIT_XOR
  }

  record Binary(BinaryOperator operator, Expression left, Expression right) implements Expression {}

  /** CAST and CONVERT, and with {@code orNull} their TRY_ forms. */
  record Cast(Expression operand, TypeName type, @Nullable Expression style, boolean orNull)
      implements Expression {}

  /** PARSE, and with {@code orNull} TRY_PARSE. */
  record Parse(Expression operand, TypeName type, @Nullable Expression culture, boolean orNull)
      implements Expression {}

  record Collate(Expression operand, String collation) implements Expression {}

  record AtTimeZone(Expression operand, Expression zone) implements Expression {}

  /** A searched CASE. The parser writes a simple CASE and IIF in this form too. */
  record Case(List<When> branches, @Nullable Expression otherwise) implements Expression {}

  record When(Expression condition, Expression result) {}

  /**
   * A call of a scalar, aggregate or window function, COALESCE and NULLIF included.
   *
   * <p>{@code COUNT(*)} has no arguments. The date part of DATEADD and its kin is a lower-case
   * string literal. {@code CURRENT_TIMESTAMP} and the like are calls without arguments. {@code
   * node.ToString()} is a call whose schema is the column, until it is bound.
   */
  record Call(
      Name name,
      List<Expression> arguments,
      boolean distinct,
      List<Select.Order> withinGroup,
      @Nullable Window over)
      implements Expression {}

  /** An OVER clause. */
  record Window(List<Expression> partitionBy, List<Select.Order> orderBy, @Nullable Frame frame) {}

  /** Offsets from the current row; the extremes of {@code long} stand for UNBOUNDED. */
  record Frame(boolean rows, long from, long to) {}

  /** A method, or without arguments a property, of a value that is not a bare column. */
  record Member(Expression target, String name, @Nullable List<Expression> arguments)
      implements Expression {}

  /** {@code geography::Point(1, 2, 4326)}. */
  record StaticCall(String type, String method, List<Expression> arguments) implements Expression {}

  record Subquery(Select select) implements Expression {}

  enum ComparisonOperator {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL
  }

  /** The parser writes BETWEEN as two of these. */
  record Compare(ComparisonOperator operator, Expression left, Expression right)
      implements Condition {}

  record And(Expression left, Expression right) implements Condition {}

  record Or(Expression left, Expression right) implements Condition {}

  /** Also wraps IS NOT NULL, NOT IN, NOT LIKE and NOT BETWEEN. */
  record Not(Expression operand) implements Condition {}

  record IsNull(Expression operand) implements Condition {}

  record Like(Expression operand, Expression pattern, @Nullable Expression escape)
      implements Condition {}

  record InList(Expression operand, List<Expression> values) implements Condition {}

  record InSelect(Expression operand, Select select) implements Condition {}

  record Exists(Select select) implements Condition {}
}
