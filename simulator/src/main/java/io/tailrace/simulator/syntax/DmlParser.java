package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Dml.Assignment;
import io.tailrace.simulator.syntax.Dml.DefaultValues;
import io.tailrace.simulator.syntax.Dml.Delete;
import io.tailrace.simulator.syntax.Dml.ExecuteRows;
import io.tailrace.simulator.syntax.Dml.Insert;
import io.tailrace.simulator.syntax.Dml.InsertSource;
import io.tailrace.simulator.syntax.Dml.Match;
import io.tailrace.simulator.syntax.Dml.Merge;
import io.tailrace.simulator.syntax.Dml.MergeAction;
import io.tailrace.simulator.syntax.Dml.MergeClause;
import io.tailrace.simulator.syntax.Dml.MergeDelete;
import io.tailrace.simulator.syntax.Dml.MergeInsert;
import io.tailrace.simulator.syntax.Dml.MergeUpdate;
import io.tailrace.simulator.syntax.Dml.Output;
import io.tailrace.simulator.syntax.Dml.SelectRows;
import io.tailrace.simulator.syntax.Dml.Update;
import io.tailrace.simulator.syntax.Dml.ValueRows;
import io.tailrace.simulator.syntax.Select.CommonTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the statements that read or change rows, and EXEC, which can feed an INSERT. */
final class DmlParser {
  private static final int MOST_INSERTED_ROWS = 1000;

  private final Tokens tokens;
  private final ExpressionParser expressions;
  private final SelectParser selects;

  DmlParser(Tokens tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
    this.selects = expressions.selects();
  }

  Statement statement() {
    List<CommonTable> with = selects.with();
    Statement statement =
        switch (tokens.peek().key()) {
          case "INSERT" -> insert(with);
          case "UPDATE" -> update(with);
          case "DELETE" -> delete(with);
          case "MERGE" -> merge(with);
          default -> selects.select(with);
        };
    if (tokens.accept("OPTION")) {
      tokens.skipParenthesized();
    }
    if (statement instanceof Merge && !tokens.at(";")) {
      throw tokens.error(10713, "A MERGE statement must be terminated by a semi-colon (;).");
    }
    return statement;
  }

  private Insert insert(List<CommonTable> with) {
    tokens.expect("INSERT");
    if (tokens.at("BULK")) {
      throw tokens.notImplemented("INSERT BULK");
    }
    return new Insert(
        with,
        selects.top(),
        target("INTO"),
        selects.atQueryInParentheses() ? List.of() : tokens.optionalColumns(),
        output(),
        insertSource());
  }

  private InsertSource insertSource() {
    if (tokens.accept("DEFAULT", "VALUES")) {
      return new DefaultValues();
    }
    if (tokens.acceptAny("EXEC", "EXECUTE")) {
      return new ExecuteRows(execution());
    }
    if (!tokens.at("VALUES")) {
      return new SelectRows(selects.select(List.of()));
    }
    List<List<Expression>> rows = selects.values();
    if (rows.size() > MOST_INSERTED_ROWS) {
      throw tokens.error(
          10738,
          "The number of row value expressions in the INSERT statement exceeds the maximum allowed"
              + " number of 1000 row values.");
    }
    return new ValueRows(rows);
  }

  private Update update(List<CommonTable> with) {
    tokens.expect("UPDATE");
    if (tokens.at("STATISTICS")) {
      throw tokens.notImplemented("UPDATE STATISTICS");
    }
    return new Update(
        with, selects.top(), target(), assignments(), output(), selects.from(), selects.where());
  }

  private Delete delete(List<CommonTable> with) {
    tokens.expect("DELETE");
    return new Delete(
        with, selects.top(), target("FROM"), output(), selects.from(), selects.where());
  }

  private Merge merge(List<CommonTable> with) {
    tokens.expect("MERGE");
    Select.Top top = selects.top();
    From.Named table = target("INTO");
    From.Named target = new From.Named(table.name(), selects.alias(), table.hints());
    tokens.expect("USING");
    From source = selects.joined();
    tokens.expect("ON");
    Expression on = expressions.condition();
    List<MergeClause> clauses = new ArrayList<>();
    do {
      tokens.expect("WHEN");
      Match match = match();
      Expression condition = tokens.accept("AND") ? expressions.condition() : null;
      tokens.expect("THEN");
      clauses.add(new MergeClause(match, condition, mergeAction(match)));
    } while (tokens.at("WHEN"));
    return new Merge(with, top, target, source, on, clauses, output());
  }

  private Match match() {
    if (tokens.accept("MATCHED")) {
      return Match.MATCHED;
    }
    tokens.expect("NOT", "MATCHED");
    if (tokens.accept("BY", "SOURCE")) {
      return Match.NOT_MATCHED_BY_SOURCE;
    }
    tokens.accept("BY", "TARGET");
    return Match.NOT_MATCHED_BY_TARGET;
  }

  private MergeAction mergeAction(Match match) {
    if (match == Match.NOT_MATCHED_BY_TARGET) {
      tokens.expect("INSERT");
      List<String> columns = tokens.optionalColumns();
      return new MergeInsert(
          columns, tokens.accept("DEFAULT", "VALUES") ? List.of() : selects.values().get(0));
    }
    if (tokens.accept("DELETE")) {
      return new MergeDelete();
    }
    tokens.expect("UPDATE");
    return new MergeUpdate(assignments());
  }

  private From.Named target(String... optionalWords) {
    tokens.accept(optionalWords);
    return new From.Named(tokens.tableName(), null, tokens.at("WITH") ? selects.hints() : Set.of());
  }

  private List<Assignment> assignments() {
    tokens.expect("SET");
    return tokens.commaList(this::assignment);
  }

  private Assignment assignment() {
    if (tokens.atVariable()) {
      String variable = tokens.variable();
      return new Assignment(variable, expressions.assignedValue(new Expression.Variable(variable)));
    }
    var column = new Expression.ColumnReference(tokens.parts());
    if (tokens.at("(")) {
      throw tokens.notImplemented("the method " + column.column() + " in a SET clause");
    }
    return new Assignment(column.column(), expressions.assignedValue(column));
  }

  private @Nullable Output output() {
    if (!tokens.accept("OUTPUT")) {
      return null;
    }
    List<Select.Item> items = selects.items();
    return tokens.accept("INTO")
        ? new Output(items, tokens.tableName(), tokens.optionalColumns())
        : new Output(items, null, List.of());
  }

  /** What follows the word EXEC. */
  Statement.Execution execution() {
    if (tokens.at("(")) {
      return new Statement.ExecuteText(tokens.parenthesized(expressions::scalar));
    }
    if (tokens.at("AS")) {
      throw tokens.notImplemented("EXECUTE AS");
    }
    String status = null;
    if (tokens.atVariable() && tokens.peek(1).key().equals("=")) {
      status = tokens.variable();
      tokens.next();
    }
    Name procedure = tokens.atVariable() ? Name.of(tokens.variable()) : tokens.name();
    boolean hasArguments =
        switch (tokens.peek().kind()) {
          case END -> false;
          case SYMBOL -> tokens.at("-");
          case WORD -> tokens.atIdentifier() || tokens.at("NULL") || tokens.at("DEFAULT");
          default -> true;
        };
    return new Statement.ExecuteProcedure(
        status, procedure, hasArguments ? tokens.commaList(this::argument) : List.of());
  }

  private Statement.Argument argument() {
    String name = null;
    if (tokens.atVariable() && tokens.peek(1).key().equals("=")) {
      name = tokens.next().text();
      tokens.next();
    }
    Expression value =
        tokens.atIdentifier()
            ? new Expression.Literal(Expression.LiteralKind.UNICODE_STRING, tokens.identifier())
            : constantOrVariable();
    boolean output = tokens.acceptAny("OUTPUT", "OUT");
    if (output && !(value instanceof Expression.Variable)) {
      throw tokens.error(
          179, "Cannot use the OUTPUT option when passing a constant to a stored procedure.");
    }
    return new Statement.Argument(name, value, output);
  }

  /** EXEC, THROW and RAISERROR take no other expression. */
  Expression constantOrVariable() {
    int mark = tokens.mark();
    Expression value = expressions.scalarOrDefault();
    Expression bare = value instanceof Expression.Unary signed ? signed.operand() : value;
    if (bare instanceof Expression.Literal
        || value instanceof Expression.Variable
        || value instanceof Expression.Default) {
      return value;
    }
    tokens.reset(mark + 1);
    throw tokens.unexpected();
  }
}
