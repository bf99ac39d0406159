package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Expression.Call;
import io.tailrace.simulator.syntax.Expression.Case;
import io.tailrace.simulator.syntax.Expression.Cast;
import io.tailrace.simulator.syntax.Expression.ColumnReference;
import io.tailrace.simulator.syntax.Expression.Compare;
import io.tailrace.simulator.syntax.Expression.ComparisonOperator;
import io.tailrace.simulator.syntax.Expression.Frame;
import io.tailrace.simulator.syntax.Expression.Literal;
import io.tailrace.simulator.syntax.Expression.LiteralKind;
import io.tailrace.simulator.syntax.Expression.StaticCall;
import io.tailrace.simulator.syntax.Expression.Subquery;
import io.tailrace.simulator.syntax.Expression.When;
import io.tailrace.simulator.syntax.Expression.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses what operators work on: literals, names, calls, CASE and parentheses. */
final class OperandParser {
  static final Set<String> TAKES_DATE_PART =
      Set.of(
          "DATEADD",
          "DATEDIFF",
          "DATEDIFF_BIG",
          "DATEPART",
          "DATENAME",
          "DATETRUNC",
          "DATE_BUCKET");

  private final Tokens tokens;
  private final ExpressionParser expressions;
  private final SelectParser selects;
  private final Set<String> missingFunctions;

  OperandParser(
      Tokens tokens,
      ExpressionParser expressions,
      SelectParser selects,
      Set<String> missingFunctions) {
    this.missingFunctions = missingFunctions;
    this.tokens = tokens;
    this.expressions = expressions;
    this.selects = selects;
  }

  Expression operand() {
    return switch (tokens.peek().kind()) {
      case INTEGER, DECIMAL, FLOAT, MONEY, STRING, UNICODE_STRING, BINARY -> {
        Token token = tokens.next();
        yield new Literal(LiteralKind.valueOf(token.kind().name()), token.text());
      }
      case VARIABLE -> tokens.variableOrParameter();
      case SYMBOL ->
          tokens.at("(", "SELECT")
              ? new Subquery(selects.subquery())
              : tokens.parenthesized(expressions::either);
      case WORD -> keywordOrName();
      case QUOTED_NAME, END -> named();
    };
  }

  List<Expression> arguments() {
    return tokens.accept("(", ")") ? List.of() : tokens.parenthesizedList(expressions::scalar);
  }

  private Expression keywordOrName() {
    int mark = tokens.mark();
    Token word = tokens.next();
    boolean call = tokens.at("(");
    Expression special =
        switch (word.key()) {
          case "NULL" -> new Literal(LiteralKind.NULL, "");
          case "CASE" -> caseExpression();
          case "NEXT" -> {
            if (tokens.at("VALUE", "FOR")) {
              throw tokens.notImplemented("sequences");
            }
            yield null;
          }
          case "CURRENT_TIMESTAMP", "CURRENT_USER", "SESSION_USER", "SYSTEM_USER", "USER" ->
              new Call(Name.of(word.text()), List.of(), false, List.of(), null);
          case "CAST", "TRY_CAST" -> call ? cast(word.key().startsWith("TRY")) : null;
          case "CONVERT", "TRY_CONVERT" -> convert(word.key().startsWith("TRY"));
          case "IIF" -> call ? immediateIf() : null;
          case "COALESCE", "NULLIF", "LEFT", "RIGHT" -> call ? call(Name.of(word.text())) : null;
          case "PARSE", "TRY_PARSE" -> call ? parse(word.key().startsWith("TRY")) : null;
          default -> null;
        };
    if (special != null) {
      return special;
    }
    tokens.reset(mark);
    return named();
  }

  private Expression named() {
    List<String> parts = tokens.parts();
    if (tokens.accept("::")) {
      return new StaticCall(parts.get(parts.size() - 1), tokens.identifier(), arguments());
    }
    return tokens.at("(") ? call(tokens.name(parts)) : new ColumnReference(parts);
  }

  private Expression cast(boolean orNull) {
    tokens.expect("(");
    Expression operand = expressions.scalar();
    tokens.expect("AS");
    TypeName type = TypeParser.type(tokens);
    tokens.expect(")");
    return new Cast(operand, type, null, orNull);
  }

  private Expression parse(boolean orNull) {
    tokens.expect("(");
    Expression operand = expressions.scalar();
    tokens.expect("AS");
    TypeName type = TypeParser.type(tokens);
    Expression culture = tokens.accept("USING") ? expressions.scalar() : null;
    tokens.expect(")");
    return new Expression.Parse(operand, type, culture, orNull);
  }

  private Expression convert(boolean orNull) {
    tokens.expect("(");
    TypeName type = TypeParser.type(tokens);
    tokens.expect(",");
    Expression operand = expressions.scalar();
    Expression style = tokens.accept(",") ? expressions.scalar() : null;
    tokens.expect(")");
    return new Cast(operand, type, style, orNull);
  }

  private Expression immediateIf() {
    tokens.expect("(");
    Expression condition = expressions.condition();
    tokens.expect(",");
    When branch = new When(condition, expressions.scalar());
    tokens.expect(",");
    Expression otherwise = expressions.scalar();
    tokens.expect(")");
    return new Case(List.of(branch), otherwise);
  }

  private Expression caseExpression() {
    Expression subject = tokens.at("WHEN") ? null : expressions.scalar();
    List<When> branches = new ArrayList<>();
    do {
      tokens.expect("WHEN");
      Expression condition =
          subject == null
              ? expressions.condition()
              : new Compare(ComparisonOperator.EQUAL, subject, expressions.scalar());
      tokens.expect("THEN");
      branches.add(new When(condition, expressions.scalar()));
    } while (tokens.at("WHEN"));
    Expression otherwise = tokens.accept("ELSE") ? expressions.scalar() : null;
    tokens.expect("END");
    return new Case(branches, otherwise);
  }

  private Expression call(Name name) {
    String function = name.schema() == null ? name.object().toUpperCase(Locale.ROOT) : "";
    if (missingFunctions.contains(function)) {
      throw tokens.error(195, "'" + name + "' is not a recognized built-in function name.");
    }
    tokens.expect("(");
    boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
    List<Expression> arguments = new ArrayList<>();
    if (TAKES_DATE_PART.contains(function)) {
      arguments.add(new Literal(LiteralKind.STRING, tokens.identifier().toLowerCase(Locale.ROOT)));
      tokens.expect(",");
    }
    boolean star = function.startsWith("COUNT") && tokens.accept("*");
    if (!star && !tokens.at(")")) {
      arguments.addAll(tokens.commaList(expressions::scalar));
    }
    tokens.expect(")");
    List<Select.Order> withinGroup =
        tokens.accept("WITHIN", "GROUP") ? tokens.parenthesized(selects::orderBy) : List.of();
    Window over = tokens.accept("OVER") ? tokens.parenthesized(this::window) : null;
    return new Call(name, arguments, distinct, withinGroup, over);
  }

  private Window window() {
    List<Expression> partitionBy =
        tokens.accept("PARTITION", "BY") ? tokens.commaList(expressions::scalar) : List.of();
    List<Select.Order> orderBy = selects.orderBy();
    boolean rows = tokens.accept("ROWS");
    if (!rows && !tokens.accept("RANGE")) {
      return new Window(partitionBy, orderBy, null);
    }
    if (!tokens.accept("BETWEEN")) {
      return new Window(partitionBy, orderBy, new Frame(rows, frameBound(), 0));
    }
    long from = frameBound();
    tokens.expect("AND");
    return new Window(partitionBy, orderBy, new Frame(rows, from, frameBound()));
  }

  private long frameBound() {
    if (tokens.accept("CURRENT", "ROW")) {
      return 0;
    }
    boolean unbounded = tokens.accept("UNBOUNDED");
    long distance = unbounded ? Long.MAX_VALUE : tokens.integer();
    if (tokens.accept("PRECEDING")) {
      return unbounded ? Long.MIN_VALUE : -distance;
    }
    tokens.expect("FOLLOWING");
    return distance;
  }
}
