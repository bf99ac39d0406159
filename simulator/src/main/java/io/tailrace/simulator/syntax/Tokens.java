package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Token.Kind;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parsers' shared place in the text, with the small pieces of grammar that they all use. */
final class Tokens {
  private static final Set<String> RESERVED =
      Set.of(
          """
          ADD ALL ALTER AND ANY AS ASC AUTHORIZATION BACKUP BEGIN BETWEEN BREAK BROWSE BULK BY \
          CASCADE CASE CHECK CHECKPOINT CLOSE CLUSTERED COALESCE COLLATE COLUMN COMMIT COMPUTE \
          CONSTRAINT CONTAINS CONTAINSTABLE CONTINUE CONVERT CREATE CROSS CURRENT CURRENT_DATE \
          CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER CURSOR DATABASE DBCC DEALLOCATE DECLARE \
          DEFAULT DELETE DENY DESC DISTINCT DISTRIBUTED DOUBLE DROP ELSE END ERRLVL ESCAPE EXCEPT \
          EXEC EXECUTE EXISTS EXIT EXTERNAL FETCH FILE FILLFACTOR FOR FOREIGN FREETEXT \
          FREETEXTTABLE FROM FULL FUNCTION GOTO GRANT GROUP HAVING HOLDLOCK IDENTITY \
          IDENTITY_INSERT IDENTITYCOL IF IN INDEX INNER INSERT INTERSECT INTO IS JOIN KEY KILL \
          LEFT LIKE LINENO MERGE NATIONAL NOCHECK NONCLUSTERED NOT NULL NULLIF OF OFF OFFSETS ON \
          OPEN OPENDATASOURCE OPENQUERY OPENROWSET OPENXML OPTION OR ORDER OUTER OVER PERCENT \
          PIVOT PLAN PRIMARY PRINT PROC PROCEDURE PUBLIC RAISERROR READ READTEXT RECONFIGURE \
          REFERENCES REPLICATION RESTORE RESTRICT RETURN REVERT REVOKE RIGHT ROLLBACK ROWCOUNT \
          ROWGUIDCOL RULE SAVE SCHEMA SELECT SESSION_USER SET SETUSER SHUTDOWN SOME STATISTICS \
          SYSTEM_USER TABLE TABLESAMPLE TEXTSIZE THEN TO TOP TRAN TRANSACTION TRIGGER TRUNCATE \
          TRY_CONVERT TSEQUAL UNION UNIQUE UNPIVOT UPDATE UPDATETEXT USE USER VALUES VARYING VIEW \
          WAITFOR WHEN WHERE WHILE WITH WRITETEXT"""
              .split(" "));

  private final String source;
  private final List<Token> tokens;
  private final Set<String> variables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<Name> changeTables = new LinkedHashSet<>();
  private final boolean checksVariables;
  private int index;
  private boolean inFunction;

  /** With null for the parameters, variables need no declaration. */
  Tokens(String source, @Nullable Collection<String> parameters) {
    this.source = source;
    this.tokens = Lexer.tokens(source);
    this.checksVariables = parameters != null;
    if (parameters != null) {
      variables.addAll(parameters);
    }
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return tokens.get(Math.min(index + ahead, tokens.size() - 1));
  }

  Token next() {
    if (atEnd()) {
      throw unexpected();
    }
    return tokens.get(index++);
  }

  boolean atEnd() {
    return peek().kind() == Kind.END;
  }

  boolean atVariable() {
    return peek().kind() == Kind.VARIABLE;
  }

  int mark() {
    return index;
  }

  void reset(int mark) {
    index = mark;
  }

  String textSince(int mark) {
    return source.substring(tokens.get(mark).start(), tokens.get(index - 1).end());
  }

  /** Whether these keywords or symbols come next, in this order. */
  boolean at(String... keys) {
    for (int i = 0; i < keys.length; i++) {
      if (!peek(i).key().equals(keys[i])) {
        return false;
      }
    }
    return true;
  }

  boolean accept(String... keys) {
    boolean found = at(keys);
    if (found) {
      index += keys.length;
    }
    return found;
  }

  boolean acceptAny(String... keys) {
    return Arrays.stream(keys).anyMatch(this::accept);
  }

  void expect(String... keys) {
    for (String key : keys) {
      if (!accept(key)) {
        throw unexpected();
      }
    }
  }

  void expectEnd() {
    if (!atEnd()) {
      throw unexpected();
    }
  }

  Token expectKind(Kind kind) {
    if (peek().kind() != kind) {
      throw unexpected();
    }
    return next();
  }

  /** Any word, reserved or not, in upper case. */
  String word() {
    return expectKind(Kind.WORD).key();
  }

  String string() {
    if (!peek().isString()) {
      throw unexpected();
    }
    return next().text();
  }

  long integer() {
    String sign = accept("-") ? "-" : "";
    try {
      return Long.parseLong(sign + expectKind(Kind.INTEGER).text());
    } catch (NumberFormatException tooLarge) {
      index--;
      throw unexpected();
    }
  }

  boolean atIdentifier() {
    Token token = peek();
    return token.kind() == Kind.QUOTED_NAME
        || (token.kind() == Kind.WORD && !RESERVED.contains(token.key()));
  }

  String identifier() {
    if (!atIdentifier()) {
      throw unexpected();
    }
    return next().text();
  }

  /** Identifiers joined by dots. One that is left out, as in {@code shop..item}, is empty. */
  List<String> parts() {
    List<String> parts = new ArrayList<>(List.of(identifier()));
    while (at(".") && !at(".", "*")) {
      next();
      parts.add(at(".") ? "" : identifier());
    }
    return parts;
  }

  Name name() {
    return name(parts());
  }

  Name name(List<String> parts) {
    if (parts.size() > 3) {
      throw notImplemented("names of four parts");
    }
    return Name.of(parts);
  }

  /** The name of a table or a table variable. */
  Name tableName() {
    if (!atVariable()) {
      return name();
    }
    if (checksVariables && !variables.contains(peek().text())) {
      throw error(1087, "Must declare the table variable \"" + peek().text() + "\".");
    }
    return Name.of(next().text());
  }

  String variable() {
    String name = peek().text();
    if (atVariable() && checksVariables && !name.startsWith("@@") && !variables.contains(name)) {
      throw error(137, "Must declare the scalar variable \"" + name + "\".");
    }
    return expectKind(Kind.VARIABLE).text();
  }

  /** Collects the tables that the text names in CHANGETABLE. */
  Set<Name> changeTables() {
    return changeTables;
  }

  /** The rest of the batch is the body of a function. */
  void enterFunction() {
    inFunction = true;
  }

  /** In a function's body a parameter is a column, of the one row of arguments. */
  Expression variableOrParameter() {
    String name = variable();
    return inFunction && !name.startsWith("@@")
        ? new Expression.ColumnReference(List.of(name))
        : new Expression.Variable(name);
  }

  String declareVariable() {
    String name = expectKind(Kind.VARIABLE).text();
    if (!variables.add(name)) {
      throw error(
          134,
          "The variable name '"
              + name
              + "' has already been declared. Variable names must be unique within a query batch"
              + " or stored procedure.");
    }
    return name;
  }

  <T> List<T> commaList(Supplier<T> element) {
    List<T> elements = new ArrayList<>();
    do {
      elements.add(element.get());
    } while (accept(","));
    return elements;
  }

  <T> T parenthesized(Supplier<T> inner) {
    expect("(");
    T result = inner.get();
    expect(")");
    return result;
  }

  <T> List<T> parenthesizedList(Supplier<T> element) {
    return parenthesized(() -> commaList(element));
  }

  List<String> optionalColumns() {
    return at("(") ? parenthesizedList(this::identifier) : List.of();
  }

  /** Passes over options that change only how a real server stores or plans. */
  void skipParenthesized() {
    expect("(");
    while (!accept(")")) {
      if (at("(")) {
        skipParenthesized();
      } else {
        next();
      }
    }
  }

  SyntaxError unexpected() {
    Token token = atEnd() && index > 0 ? tokens.get(index - 1) : peek();
    return RESERVED.contains(token.key()) && !atEnd()
        ? error(156, "Incorrect syntax near the keyword '" + token.text() + "'.")
        : new SyntaxError(102, "Incorrect syntax near '" + token.text() + "'.", token.line());
  }

  SyntaxError error(int number, String text) {
    return new SyntaxError(number, text, peek().line());
  }

  SyntaxError notImplemented(String what) {
    return new SyntaxError(SqlError.notImplemented(what), peek().line());
  }
}
