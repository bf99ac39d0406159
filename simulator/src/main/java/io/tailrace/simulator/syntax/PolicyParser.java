package io.tailrace.simulator.syntax;

import java.util.List;

/** Parses security policies, and the inline functions that are their predicates. */
final class PolicyParser {
  private final Tokens tokens;
  private final ExpressionParser expressions;

  PolicyParser(Tokens tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
  }

  /** What follows CREATE FUNCTION. */
  Ddl function() {
    Name name = tokens.name();
    List<Statement.Declaration> parameters = tokens.parenthesizedList(this::parameter);
    if (!tokens.accept("RETURNS", "TABLE")) {
      throw tokens.notImplemented("functions other than inline ones");
    }
    tokens.accept("WITH", "SCHEMABINDING");
    tokens.accept("AS");
    tokens.expect("RETURN");
    tokens.enterFunction();
    return new Ddl.CreateFunction(name, parameters, expressions.selects().select(List.of()));
  }

  private Statement.Declaration parameter() {
    String name = tokens.declareVariable();
    tokens.accept("AS");
    return new Statement.Declaration(name, TypeParser.type(tokens), null, false);
  }

  /** What follows CREATE SECURITY POLICY. */
  Ddl create() {
    Name name = tokens.name();
    List<Ddl.Filter> filters = tokens.commaList(this::filter);
    return new Ddl.CreatePolicy(name, filters, !tokens.at("WITH", "(") || state());
  }

  /** What follows ALTER SECURITY POLICY. */
  Ddl alter() {
    Name name = tokens.name();
    if (!tokens.at("WITH", "(")) {
      throw tokens.notImplemented("changing the predicates of a security policy");
    }
    return new Ddl.AlterPolicy(name, state());
  }

  private Ddl.Filter filter() {
    tokens.expect("ADD");
    if (tokens.at("BLOCK")) {
      throw tokens.notImplemented("block predicates");
    }
    tokens.accept("FILTER");
    tokens.expect("PREDICATE");
    Name function = tokens.name();
    List<Expression> arguments = tokens.parenthesizedList(expressions::scalar);
    tokens.expect("ON");
    return new Ddl.Filter(function, arguments, tokens.name());
  }

  private boolean state() {
    tokens.expect("WITH", "(", "STATE", "=");
    boolean enabled = tokens.word().equals("ON");
    if (tokens.accept(",", "SCHEMABINDING", "=")) {
      tokens.word();
    }
    tokens.expect(")");
    return enabled;
  }
}
