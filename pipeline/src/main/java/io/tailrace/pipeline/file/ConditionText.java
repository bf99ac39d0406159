package io.tailrace.pipeline.file;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.BracketedNames;
import io.tailrace.core.model.Condition;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Column;
import org.jspecify.annotations.Nullable;

/** Reads a condition. Only what this class knows gets through, and in its own spelling. */
final class ConditionText {
  private static final int LONGEST = 4000;
  private static final int MOST_DIGITS = 38;
  private static final int DEEPEST = 10;
  private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");
  private static final String FORMS =
      "Use only columns, numbers, 'text', comparisons, AND, OR, NOT, IN, BETWEEN, LIKE and IS NULL.";

  private final Setting setting;
  private final List<Condition.Part> parts = new ArrayList<>();

  private ConditionText(Setting setting) {
    this.setting = setting;
  }

  static Condition parse(Setting setting) {
    String text = setting.text();
    // The parser's time grows fast with the depth of brackets.
    if (text.length() > LONGEST || CCJSqlParserUtil.getNestingDepth(text) > DEEPEST) {
      throw setting.error(
          "is longer than %s characters, or has more than %s levels of brackets."
              .formatted(LONGEST, DEEPEST),
          "Simplify it, or put it into a view.");
    }
    ConditionText reader = new ConditionText(setting);
    try {
      reader.condition(
          CCJSqlParserUtil.parseCondExpression(
              text, false, parser -> parser.withSquareBracketQuotation(true)));
    } catch (JSQLParserException | net.sf.jsqlparser.parser.TokenMgrException unreadable) {
      throw setting.invalid("is not a condition", FORMS);
    }
    return new Condition(List.copyOf(reader.parts));
  }

  private void condition(@Nullable Expression node) {
    if (node instanceof AndExpression || node instanceof OrExpression) {
      condition(((BinaryExpression) node).getLeftExpression());
      syntax(node instanceof AndExpression ? "AND" : "OR");
      condition(((BinaryExpression) node).getRightExpression());
    } else if (node instanceof NotExpression not) {
      syntax("NOT");
      condition(not.getExpression());
    } else if (node instanceof ParenthesedExpressionList<?> group && group.size() == 1) {
      syntax("(");
      condition(group.get(0));
      syntax(")");
    } else {
      predicate(node);
    }
  }

  private void predicate(@Nullable Expression node) {
    if (node instanceof ComparisonOperator comparison
        && COMPARISONS.contains(comparison.getStringExpression())
        && comparison.getOldOracleJoinSyntax() == 0
        && comparison.getOraclePriorPosition() == 0) {
      value(comparison.getLeftExpression())
          .syntax(comparison.getStringExpression())
          .value(comparison.getRightExpression());
    } else if (node instanceof IsNullExpression test) {
      value(test.getLeftExpression())
          .syntax(test.isNot() || test.isUseNotNull() ? "IS NOT NULL" : "IS NULL");
    } else if (node instanceof Between range) {
      value(range.getLeftExpression())
          .syntax(range.isNot() ? "NOT BETWEEN" : "BETWEEN")
          .value(range.getBetweenExpressionStart())
          .syntax("AND")
          .value(range.getBetweenExpressionEnd());
    } else if (node instanceof LikeExpression like
        && like.getLikeKeyWord() == LikeExpression.KeyWord.LIKE
        && !like.isUseBinary()) {
      value(like.getLeftExpression())
          .syntax(like.isNot() ? "NOT LIKE" : "LIKE")
          .value(like.getRightExpression());
      if (like.getEscape() != null) {
        syntax("ESCAPE").value(like.getEscape());
      }
    } else if (node instanceof InExpression in) {
      value(in.getLeftExpression())
          .syntax(in.isNot() ? "NOT IN" : "IN")
          .list(in.getRightExpression());
    } else {
      throw refused();
    }
  }

  private ConditionText value(Expression node) {
    if (node instanceof Column column
        && column.getTable() == null
        && column.getArrayConstructor() == null) {
      parts.add(new Condition.Column(unquoted(column.getColumnName())));
    } else if (node instanceof StringValue text
        && (text.getPrefix() == null || text.getPrefix().equals("N"))) {
      parts.add(new Condition.Text(text.getNotExcapedValue()));
    } else if (node instanceof BooleanValue flag) {
      parts.add(new Condition.Numeral(flag.getValue() ? BigDecimal.ONE : BigDecimal.ZERO));
    } else if (node instanceof SignedExpression signed && signed.getSign() != '~') {
      parts.add(
          new Condition.Numeral(
              signed.getSign() == '-'
                  ? number(signed.getExpression()).negate()
                  : number(signed.getExpression())));
    } else {
      parts.add(new Condition.Numeral(number(node)));
    }
    return this;
  }

  private BigDecimal number(Expression node) {
    if (!(node instanceof LongValue || node instanceof DoubleValue)) {
      throw refused();
    }
    BigDecimal number = new BigDecimal(node.toString());
    if (Math.abs(number.scale()) > MOST_DIGITS
        || Math.max(number.precision(), number.precision() - number.scale()) > MOST_DIGITS) {
      throw setting.error(
          "has a number of more than %s digits.".formatted(MOST_DIGITS), "Write a shorter one.");
    }
    return number.setScale(Math.max(0, number.scale()));
  }

  private ConditionText syntax(String text) {
    parts.add(new Condition.Syntax(text));
    return this;
  }

  /** Databricks quotes a name with backticks. */
  private static String unquoted(String name) {
    String quote = name.substring(0, 1);
    return quote.equals("`") || quote.equals("\"")
        ? name.substring(1, name.length() - 1).replace(quote + quote, quote)
        : BracketedNames.unquote(name);
  }

  private TailraceException refused() {
    return setting.invalid("has a part that is not allowed in a condition", FORMS);
  }

  /**
   * The parser takes all that follows IN for its operand, so the list is the first part of that.
   */
  private void list(Expression node) {
    if (node instanceof AndExpression || node instanceof OrExpression) {
      list(((BinaryExpression) node).getLeftExpression());
      syntax(node instanceof AndExpression ? "AND" : "OR");
      condition(((BinaryExpression) node).getRightExpression());
    } else if (node instanceof ParenthesedExpressionList<?> list && !list.isEmpty()) {
      for (int i = 0; i < list.size(); i++) {
        syntax(i == 0 ? "(" : ",").value(list.get(i));
      }
      syntax(")");
    } else {
      throw refused();
    }
  }
}
