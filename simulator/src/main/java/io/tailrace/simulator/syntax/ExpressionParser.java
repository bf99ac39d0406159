package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Expression.And;
import io.tailrace.simulator.syntax.Expression.AtTimeZone;
import io.tailrace.simulator.syntax.Expression.Binary;
import io.tailrace.simulator.syntax.Expression.BinaryOperator;
import io.tailrace.simulator.syntax.Expression.Collate;
import io.tailrace.simulator.syntax.Expression.Compare;
import io.tailrace.simulator.syntax.Expression.ComparisonOperator;
import io.tailrace.simulator.syntax.Expression.Condition;
import io.tailrace.simulator.syntax.Expression.Default;
import io.tailrace.simulator.syntax.Expression.Exists;
import io.tailrace.simulator.syntax.Expression.InList;
import io.tailrace.simulator.syntax.Expression.InSelect;
import io.tailrace.simulator.syntax.Expression.IsNull;
import io.tailrace.simulator.syntax.Expression.Like;
import io.tailrace.simulator.syntax.Expression.Member;
import io.tailrace.simulator.syntax.Expression.Not;
import io.tailrace.simulator.syntax.Expression.Or;
import io.tailrace.simulator.syntax.Expression.Unary;
import io.tailrace.simulator.syntax.Expression.UnaryOperator;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Parses operators, from OR down to the postfix ones. */
final class ExpressionParser {
  private static final Map<String, BinaryOperator> ADDITIVE =
      Map.of(
          "+", BinaryOperator.ADD,
          "-", BinaryOperator.SUBTRACT,
          "&", BinaryOperator.BIT_AND,
          "|", BinaryOperator.BIT_OR,
          "^", BinaryOperator.BIT_XOR);
  private static final Map<String, BinaryOperator> MULTIPLICATIVE =
      Map.of("*", BinaryOperator.MULTIPLY, "/", BinaryOperator.DIVIDE, "%", BinaryOperator.MODULO);
  private static final Map<String, UnaryOperator> UNARY =
      Map.of("+", UnaryOperator.PLUS, "-", UnaryOperator.MINUS, "~", UnaryOperator.BIT_NOT);
  private static final Map<String, ComparisonOperator> COMPARISONS =
      Map.of(
          "=", ComparisonOperator.EQUAL,
          "<>", ComparisonOperator.NOT_EQUAL,
          "!=", ComparisonOperator.NOT_EQUAL,
          "<", ComparisonOperator.LESS,
          "<=", ComparisonOperator.LESS_OR_EQUAL,
          "!>", ComparisonOperator.LESS_OR_EQUAL,
          ">", ComparisonOperator.GREATER,
          ">=", ComparisonOperator.GREATER_OR_EQUAL,
          "!<", ComparisonOperator.GREATER_OR_EQUAL);

  private final Tokens tokens;
  private final SelectParser selects;
  private final OperandParser operands;

  ExpressionParser(Tokens tokens, Set<String> missingFunctions) {
    this.tokens = tokens;
    this.selects = new SelectParser(tokens, this);
    this.operands = new OperandParser(tokens, this, selects, missingFunctions);
  }

  SelectParser selects() {
    return selects;
  }

  Expression scalar() {
    return requireScalar(additive());
  }

  Expression scalarOrDefault() {
    return tokens.accept("DEFAULT") ? new Default() : scalar();
  }

  Expression condition() {
    return requireCondition(either());
  }

  Ddl.Stored stored(Supplier<Expression> parser) {
    int mark = tokens.mark();
    Expression expression = parser.get();
    return new Ddl.Stored(expression, tokens.textSince(mark));
  }

  static boolean isAssignment(Token token) {
    return token.key().matches("[-+*/%&|^]?=");
  }

  /** Parses {@code = x} or {@code += x}, and gives the target's new value. */
  Expression assignedValue(Expression target) {
    if (!isAssignment(tokens.peek())) {
      throw tokens.unexpected();
    }
    String symbol = tokens.next().key().substring(0, 1);
    BinaryOperator operator = ADDITIVE.getOrDefault(symbol, MULTIPLICATIVE.get(symbol));
    return operator == null ? scalarOrDefault() : new Binary(operator, target, scalar());
  }

  /** A condition or a scalar: after an opening parenthesis, either can follow. */
  Expression either() {
    Expression left = conjunction();
    while (tokens.at("OR")) {
      requireCondition(left);
      tokens.next();
      left = new Or(left, requireCondition(conjunction()));
    }
    return left;
  }

  private Expression conjunction() {
    Expression left = negation();
    while (tokens.at("AND")) {
      requireCondition(left);
      tokens.next();
      left = new And(left, requireCondition(negation()));
    }
    return left;
  }

  private Expression negation() {
    if (tokens.accept("NOT")) {
      return new Not(requireCondition(negation()));
    }
    if (tokens.accept("EXISTS")) {
      return new Exists(selects.subquery());
    }
    Expression left = additive();
    return left instanceof Condition ? left : predicate(left);
  }

  private Expression predicate(Expression left) {
    ComparisonOperator comparison = COMPARISONS.get(tokens.peek().key());
    if (comparison != null) {
      tokens.next();
      if (tokens.acceptAny("ANY", "SOME", "ALL")) {
        throw tokens.notImplemented("comparisons with ANY, SOME or ALL");
      }
      return new Compare(comparison, left, scalar());
    }
    if (tokens.accept("IS")) {
      boolean negated = tokens.accept("NOT");
      if (tokens.at("DISTINCT")) {
        throw tokens.notImplemented("IS DISTINCT FROM");
      }
      tokens.expect("NULL");
      return negated ? new Not(new IsNull(left)) : new IsNull(left);
    }
    boolean negated = tokens.accept("NOT");
    Expression test;
    if (tokens.accept("BETWEEN")) {
      Expression low = new Compare(ComparisonOperator.GREATER_OR_EQUAL, left, scalar());
      tokens.expect("AND");
      test = new And(low, new Compare(ComparisonOperator.LESS_OR_EQUAL, left, scalar()));
    } else if (tokens.accept("LIKE")) {
      test = new Like(left, scalar(), tokens.accept("ESCAPE") ? scalar() : null);
    } else if (tokens.accept("IN")) {
      test =
          tokens.at("(", "SELECT")
              ? new InSelect(left, selects.subquery())
              : new InList(left, tokens.parenthesizedList(this::scalar));
    } else if (negated) {
      throw tokens.unexpected();
    } else {
      return left;
    }
    return negated ? new Not(test) : test;
  }

  private Expression additive() {
    return chain(ADDITIVE, () -> chain(MULTIPLICATIVE, this::unary));
  }

  private Expression chain(Map<String, BinaryOperator> operators, Supplier<Expression> operand) {
    Expression left = operand.get();
    for (BinaryOperator operator = operators.get(tokens.peek().key());
        operator != null;
        operator = operators.get(tokens.peek().key())) {
      requireScalar(left);
      tokens.next();
      left = new Binary(operator, left, requireScalar(operand.get()));
    }
    return left;
  }

  private Expression unary() {
    UnaryOperator operator = UNARY.get(tokens.peek().key());
    if (operator == null) {
      return postfix(operands.operand());
    }
    tokens.next();
    return new Unary(operator, requireScalar(unary()));
  }

  private Expression postfix(Expression operand) {
    if (tokens.accept("COLLATE")) {
      return postfix(new Collate(operand, tokens.identifier()));
    }
    if (tokens.accept("AT", "TIME", "ZONE")) {
      return postfix(new AtTimeZone(operand, requireScalar(operands.operand())));
    }
    if (tokens.accept(".")) {
      return postfix(
          new Member(operand, tokens.identifier(), tokens.at("(") ? operands.arguments() : null));
    }
    return operand;
  }

  private Expression requireScalar(Expression expression) {
    if (expression instanceof Condition) {
      throw tokens.unexpected();
    }
    return expression;
  }

  private Expression requireCondition(Expression expression) {
    if (expression instanceof Condition) {
      return expression;
    }
    throw tokens.error(
        4145,
        "An expression of non-boolean type specified in a context where a condition is expected,"
            + " near '"
            + tokens.peek(tokens.atEnd() && tokens.mark() > 0 ? -1 : 0).text()
            + "'.");
  }
}
