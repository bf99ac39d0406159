package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.From.JoinKind;
import io.tailrace.simulator.syntax.Select.Assign;
import io.tailrace.simulator.syntax.Select.Block;
import io.tailrace.simulator.syntax.Select.Body;
import io.tailrace.simulator.syntax.Select.CommonTable;
import io.tailrace.simulator.syntax.Select.Item;
import io.tailrace.simulator.syntax.Select.Nested;
import io.tailrace.simulator.syntax.Select.Order;
import io.tailrace.simulator.syntax.Select.SetOperation;
import io.tailrace.simulator.syntax.Select.SetOperator;
import io.tailrace.simulator.syntax.Select.Star;
import io.tailrace.simulator.syntax.Select.Top;
import io.tailrace.simulator.syntax.Select.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses queries and their FROM clauses. */
final class SelectParser {
  private static final Set<String> TABLE_HINTS =
      Set.of(
          """
          NOLOCK READUNCOMMITTED READCOMMITTED READCOMMITTEDLOCK REPEATABLEREAD SERIALIZABLE \
          HOLDLOCK TABLOCK TABLOCKX UPDLOCK XLOCK ROWLOCK PAGLOCK READPAST NOWAIT INDEX FORCESEEK \
          FORCESCAN NOEXPAND KEEPIDENTITY KEEPDEFAULTS"""
              .split(" "));

  private final Tokens tokens;
  private final ExpressionParser expressions;

  SelectParser(Tokens tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
  }

  List<CommonTable> with() {
    if (tokens.at("WITH", "CHANGE_TRACKING_CONTEXT")) {
      throw tokens.notImplemented("WITH CHANGE_TRACKING_CONTEXT");
    }
    return tokens.accept("WITH") ? tokens.commaList(this::commonTable) : List.of();
  }

  private CommonTable commonTable() {
    String name = tokens.identifier();
    List<String> columns = tokens.optionalColumns();
    tokens.expect("AS");
    return new CommonTable(name, columns, subquery());
  }

  Select subquery() {
    return unordered(tokens.parenthesized(() -> select(List.of())));
  }

  /** Refuses an ORDER BY that limits nothing. */
  Select unordered(Select select) {
    boolean limited =
        select.offset() != null || (select.body() instanceof Block block && block.top() != null);
    if (!select.orderBy().isEmpty() && !limited) {
      throw tokens.error(
          1033,
          "The ORDER BY clause is invalid in views, inline functions, derived tables, subqueries,"
              + " and common table expressions, unless TOP, OFFSET or FOR XML is also specified.");
    }
    return select;
  }

  Select select(List<CommonTable> with) {
    Body body = union();
    List<Order> orderBy = orderBy();
    Expression offset = null;
    Expression fetch = null;
    if (!orderBy.isEmpty() && tokens.accept("OFFSET")) {
      offset = expressions.scalar();
      expectEither("ROWS", "ROW");
      if (tokens.accept("FETCH")) {
        expectEither("NEXT", "FIRST");
        fetch = expressions.scalar();
        expectEither("ROWS", "ROW");
        tokens.expect("ONLY");
      }
      if (body instanceof Block block && block.top() != null) {
        throw tokens.error(
            10741, "A TOP can not be used in the same query or sub-query as a OFFSET.");
      }
    }
    if (tokens.accept("FOR")) {
      throw tokens.notImplemented("FOR " + tokens.word());
    }
    return new Select(with, body, orderBy, offset, fetch);
  }

  private void expectEither(String one, String other) {
    if (!tokens.accept(one)) {
      tokens.expect(other);
    }
  }

  private Body union() {
    Body left = intersection();
    while (tokens.at("UNION") || tokens.at("EXCEPT")) {
      SetOperator operator =
          tokens.accept("UNION", "ALL")
              ? SetOperator.UNION_ALL
              : SetOperator.valueOf(tokens.word());
      left = new SetOperation(operator, left, intersection());
    }
    return left;
  }

  private Body intersection() {
    Body left = term();
    while (tokens.accept("INTERSECT")) {
      left = new SetOperation(SetOperator.INTERSECT, left, term());
    }
    return left;
  }

  private Body term() {
    if (tokens.at("(")) {
      Select inner = subquery();
      return inner.orderBy().isEmpty() ? inner.body() : new Nested(inner);
    }
    tokens.expect("SELECT");
    return new Block(
        !tokens.accept("ALL") && tokens.accept("DISTINCT"),
        top(),
        items(),
        tokens.accept("INTO") ? tokens.name() : null,
        from(),
        where(),
        tokens.accept("GROUP", "BY") ? tokens.commaList(expressions::scalar) : List.of(),
        tokens.accept("HAVING") ? expressions.condition() : null);
  }

  @Nullable Top top() {
    if (!tokens.accept("TOP")) {
      return null;
    }
    Expression count;
    if (tokens.at("(", "SELECT")) {
      count = new Expression.Subquery(subquery());
    } else if (tokens.at("(")) {
      count = tokens.parenthesized(expressions::scalar);
    } else {
      count =
          new Expression.Literal(
              Expression.LiteralKind.INTEGER, tokens.expectKind(Token.Kind.INTEGER).text());
    }
    return new Top(count, tokens.accept("PERCENT"), tokens.accept("WITH", "TIES"));
  }

  @Nullable Expression where() {
    return tokens.accept("WHERE") ? expressions.condition() : null;
  }

  List<Order> orderBy() {
    if (!tokens.accept("ORDER", "BY")) {
      return List.of();
    }
    return tokens.commaList(
        () -> new Order(expressions.scalar(), !tokens.accept("ASC") && tokens.accept("DESC")));
  }

  List<Item> items() {
    return tokens.commaList(this::item);
  }

  private Item item() {
    if (tokens.accept("*")) {
      return new Star(List.of());
    }
    if (tokens.atVariable() && ExpressionParser.isAssignment(tokens.peek(1))) {
      String variable = tokens.variable();
      return new Assign(variable, expressions.assignedValue(new Expression.Variable(variable)));
    }
    if (atColumnAlias() && tokens.peek(1).key().equals("=")) {
      String alias = tokens.next().text();
      tokens.expect("=");
      return new Value(expressions.scalar(), alias);
    }
    if (tokens.atIdentifier()) {
      int mark = tokens.mark();
      List<String> qualifier = tokens.parts();
      if (tokens.accept(".", "*")) {
        return new Star(qualifier);
      }
      tokens.reset(mark);
    }
    Expression expression = expressions.scalar();
    if (tokens.accept("AS") || atColumnAlias()) {
      return new Value(
          expression, tokens.peek().isString() ? tokens.string() : tokens.identifier());
    }
    return new Value(expression, null);
  }

  private boolean atColumnAlias() {
    return atBareAlias() || tokens.peek().isString();
  }

  private boolean atBareAlias() {
    return tokens.atIdentifier() && !tokens.at("OUTPUT") && !tokens.at("USING");
  }

  @Nullable From from() {
    if (!tokens.accept("FROM")) {
      return null;
    }
    From left = joined();
    while (tokens.accept(",")) {
      left = new From.Join(JoinKind.CROSS, left, joined(), null);
    }
    return left;
  }

  From joined() {
    From left = source();
    for (JoinKind kind = joinKind(); kind != null; kind = joinKind()) {
      if (kind == JoinKind.CROSS || kind == JoinKind.CROSS_APPLY || kind == JoinKind.OUTER_APPLY) {
        left = new From.Join(kind, left, source(), null);
      } else {
        From right = joined();
        tokens.expect("ON");
        left = new From.Join(kind, left, right, expressions.condition());
      }
    }
    if (tokens.at("PIVOT") || tokens.at("UNPIVOT") || tokens.at("TABLESAMPLE")) {
      throw tokens.notImplemented(tokens.word());
    }
    return left;
  }

  private @Nullable JoinKind joinKind() {
    if (tokens.accept("JOIN")) {
      return JoinKind.INNER;
    }
    if (tokens.accept("CROSS", "APPLY")) {
      return JoinKind.CROSS_APPLY;
    }
    if (tokens.accept("OUTER", "APPLY")) {
      return JoinKind.OUTER_APPLY;
    }
    for (JoinKind kind : JoinKind.values()) {
      if (!kind.name().endsWith("APPLY") && tokens.accept(kind.name())) {
        tokens.accept("OUTER");
        tokens.acceptAny("LOOP", "HASH", "MERGE");
        tokens.expect("JOIN");
        return kind;
      }
    }
    return null;
  }

  private From source() {
    if (tokens.at("(", "VALUES")) {
      return new From.Values(
          tokens.parenthesized(this::values), requiredAlias(), tokens.optionalColumns());
    }
    if (atQueryInParentheses()) {
      return new From.Derived(subquery(), requiredAlias(), tokens.optionalColumns());
    }
    if (tokens.at("(")) {
      return tokens.parenthesized(this::joined);
    }
    if (tokens.at("CHANGETABLE", "(")) {
      tokens.next();
      return TrackingParser.changes(tokens, this);
    }
    Name name = tokens.tableName();
    if (tokens.at("(") && !atBareHints()) {
      List<Expression> arguments =
          tokens.accept("(", ")")
              ? List.of()
              : tokens.parenthesizedList(expressions::scalarOrDefault);
      return new From.TableFunction(name, arguments, alias(), tokens.optionalColumns());
    }
    return new From.Named(name, alias(), hints());
  }

  /** Tells {@code ((SELECT 1) UNION ...)} from {@code ((SELECT 1) AS t JOIN ...)}. */
  boolean atQueryInParentheses() {
    if (!tokens.at("(", "(")) {
      return tokens.at("(", "SELECT");
    }
    int mark = tokens.mark();
    tokens.next();
    boolean query = atQueryInParentheses();
    tokens.skipParenthesized();
    query &= !tokens.at("AS") && !tokens.atIdentifier();
    tokens.reset(mark);
    return query;
  }

  List<List<Expression>> values() {
    tokens.expect("VALUES");
    return tokens.commaList(() -> tokens.parenthesizedList(expressions::scalarOrDefault));
  }

  @Nullable String alias() {
    return tokens.accept("AS") || atBareAlias() ? tokens.identifier() : null;
  }

  private String requiredAlias() {
    tokens.accept("AS");
    return tokens.identifier();
  }

  private boolean atBareHints() {
    return tokens.at("(") && TABLE_HINTS.contains(tokens.peek(1).key());
  }

  Set<String> hints() {
    if (!tokens.accept("WITH", "(")) {
      if (!atBareHints()) {
        return Set.of();
      }
      tokens.next();
    }
    Set<String> hints = new LinkedHashSet<>();
    do {
      String hint = tokens.word();
      if (!TABLE_HINTS.contains(hint)) {
        throw tokens.error(321, "\"" + hint + "\" is not a recognized table hints option.");
      }
      hints.add(hint);
      if (tokens.accept("=") && !tokens.at("(")) {
        tokens.next();
      } else if (tokens.at("(")) {
        tokens.skipParenthesized();
      }
      tokens.accept(",");
    } while (!tokens.accept(")"));
    return hints;
  }
}
