package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Statement.Backup;
import io.tailrace.simulator.syntax.Statement.Break;
import io.tailrace.simulator.syntax.Statement.Checkpoint;
import io.tailrace.simulator.syntax.Statement.Compound;
import io.tailrace.simulator.syntax.Statement.Continue;
import io.tailrace.simulator.syntax.Statement.Declaration;
import io.tailrace.simulator.syntax.Statement.Declare;
import io.tailrace.simulator.syntax.Statement.DeclareTable;
import io.tailrace.simulator.syntax.Statement.If;
import io.tailrace.simulator.syntax.Statement.Located;
import io.tailrace.simulator.syntax.Statement.Print;
import io.tailrace.simulator.syntax.Statement.RaiseError;
import io.tailrace.simulator.syntax.Statement.Reconfigure;
import io.tailrace.simulator.syntax.Statement.Restore;
import io.tailrace.simulator.syntax.Statement.Return;
import io.tailrace.simulator.syntax.Statement.SetIdentityInsert;
import io.tailrace.simulator.syntax.Statement.SetOption;
import io.tailrace.simulator.syntax.Statement.SetVariable;
import io.tailrace.simulator.syntax.Statement.Throw;
import io.tailrace.simulator.syntax.Statement.TransactionControl;
import io.tailrace.simulator.syntax.Statement.TransactionVerb;
import io.tailrace.simulator.syntax.Statement.TryCatch;
import io.tailrace.simulator.syntax.Statement.Use;
import io.tailrace.simulator.syntax.Statement.WaitFor;
import io.tailrace.simulator.syntax.Statement.While;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** Parses a batch. Every method throws {@link SyntaxError} on text that SQL Server would refuse. */
public final class Parser {
  private final Tokens tokens;
  private final ExpressionParser expressions;
  private final DmlParser rows;
  private final TableElementParser tables;
  private final DclParser principals;
  private final DdlParser definitions;
  private int loopDepth;
  private int handlerDepth;

  private Parser(Tokens tokens, Set<String> missingFunctions) {
    this.tokens = tokens;
    this.expressions = new ExpressionParser(tokens, missingFunctions);
    this.rows = new DmlParser(tokens, expressions);
    this.tables = new TableElementParser(tokens, expressions);
    this.principals = new DclParser(tokens);
    this.definitions =
        new DdlParser(tokens, tables, principals, new PolicyParser(tokens, expressions));
  }

  /** Parses without asking that variables be declared. */
  public static List<Located> parse(String text) {
    return new Parser(new Tokens(text, null), Set.of()).batch();
  }

  /**
   * Parses a batch whose variables are these parameters and those that it declares.
   *
   * @param missingFunctions those that the server's version lacks, in upper case
   */
  public static Batch parse(
      String text, Collection<String> parameters, Set<String> missingFunctions) {
    Tokens tokens = new Tokens(text, parameters);
    return new Batch(new Parser(tokens, missingFunctions).batch(), tokens.changeTables());
  }

  /** Parses the parameter list of sp_executesql. */
  public static List<Declaration> parameters(String text) {
    Parser parser = new Parser(new Tokens(text, List.of()), Set.of());
    List<Declaration> parameters =
        parser.tokens.atEnd() ? List.of() : parser.tokens.commaList(parser::declaration);
    parser.tokens.expectEnd();
    return parameters;
  }

  private List<Located> batch() {
    List<Located> statements = new ArrayList<>();
    // The first statement of a batch may leave out the word EXEC.
    if (tokens.atIdentifier() && !tokens.at("THROW")) {
      statements.add(located(rows::execution));
    }
    statements.addAll(statements());
    tokens.expectEnd();
    return statements;
  }

  private List<Located> statements() {
    List<Located> statements = new ArrayList<>();
    while (!tokens.atEnd() && !tokens.at("END")) {
      if (!tokens.accept(";")) {
        statements.add(located(this::statement));
      }
    }
    return statements;
  }

  private Located located(Supplier<Statement> parser) {
    int mark = tokens.mark();
    int line = tokens.peek().line();
    Statement statement = parser.get();
    Located located = new Located(statement, line, tokens.textSince(mark));
    tokens.accept(";");
    return located;
  }

  private Statement statement() {
    if (tokens.peek().key().matches("SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|\\(")) {
      return rows.statement();
    }
    if (tokens.at("CREATE", "VIEW")
        || tokens.at("ALTER", "VIEW")
        || tokens.at("CREATE", "OR", "ALTER", "VIEW")) {
      return view();
    }
    int mark = tokens.mark();
    String word = tokens.word();
    return switch (word) {
      case "CREATE" -> {
        if ((tokens.at("SCHEMA") || tokens.at("FUNCTION")) && mark > 0) {
          throw tokens.error(
              111, "'CREATE " + tokens.word() + "' must be the first statement in a query batch.");
        }
        yield definitions.create();
      }
      case "ALTER" -> definitions.alter();
      case "DROP" -> definitions.drop();
      case "TRUNCATE" -> {
        tokens.expect("TABLE");
        yield new Ddl.Truncate(tokens.name());
      }
      case "GRANT", "DENY", "REVOKE" -> principals.permissions(Dcl.Verb.valueOf(word));
      case "EXEC", "EXECUTE" -> rows.execution();
      case "DECLARE" -> declare();
      case "SET" -> set();
      case "IF" ->
          new If(
              expressions.condition(),
              located(this::statement),
              tokens.accept("ELSE") ? located(this::statement) : null);
      case "WHILE" -> loop();
      case "BREAK", "CONTINUE" -> jump(word);
      case "RETURN" -> {
        if (atValue()) {
          throw tokens.error(
              178, "A RETURN statement with a return value cannot be used in this context.");
        }
        yield new Return();
      }
      case "BEGIN" -> begin();
      case "COMMIT", "ROLLBACK", "SAVE" -> transaction(TransactionVerb.valueOf(word));
      case "THROW" -> throwError();
      case "RAISERROR" -> raiseError();
      case "PRINT" -> new Print(expressions.scalar());
      case "WAITFOR" -> {
        if (!tokens.accept("DELAY")) {
          throw tokens.notImplemented("WAITFOR " + tokens.word());
        }
        yield new WaitFor(rows.constantOrVariable());
      }
      case "USE" -> new Use(tokens.identifier());
      case "CHECKPOINT" -> new Checkpoint();
      case "RECONFIGURE" -> {
        tokens.accept("WITH", "OVERRIDE");
        yield new Reconfigure();
      }
      case "BACKUP", "RESTORE" -> backupOrRestore(word);
      case "GOTO",
          "OPEN",
          "FETCH",
          "CLOSE",
          "DEALLOCATE",
          "DBCC",
          "KILL",
          "BULK",
          "REVERT",
          "SHUTDOWN",
          "READTEXT",
          "WRITETEXT",
          "UPDATETEXT" ->
          throw tokens.notImplemented(word);
      default -> {
        tokens.reset(mark);
        throw tokens.unexpected();
      }
    };
  }

  /** A view's definition is a batch of its own. */
  private Statement view() {
    if (tokens.mark() > 0) {
      throw tokens.error(
          111, "'" + tokens.word() + " VIEW' must be the first statement in a query batch.");
    }
    boolean mayCreate = tokens.accept("CREATE");
    tokens.accept("OR");
    boolean mayAlter = tokens.accept("ALTER");
    tokens.expect("VIEW");
    Name name = tokens.name();
    if (name.database() != null) {
      throw tokens.error(
          166,
          "'CREATE/ALTER VIEW' does not allow specifying the database name as a prefix to the object name.");
    }
    List<String> columns = tokens.optionalColumns();
    if (tokens.accept("WITH")) {
      throw tokens.notImplemented("views WITH " + tokens.word());
    }
    tokens.expect("AS");
    SelectParser selects = expressions.selects();
    Select query = selects.unordered(selects.select(selects.with()));
    tokens.accept(";");
    tokens.expectEnd();
    return new Ddl.DefineView(name, columns, query, mayCreate, mayAlter);
  }

  private boolean atValue() {
    return tokens.atVariable()
        || tokens.peek().kind() == Token.Kind.INTEGER
        || tokens.at("-")
        || tokens.at("(");
  }

  private Statement loop() {
    Expression condition = expressions.condition();
    loopDepth++;
    Located body = located(this::statement);
    loopDepth--;
    return new While(condition, body);
  }

  private Statement jump(String word) {
    boolean isBreak = word.equals("BREAK");
    if (loopDepth == 0) {
      throw tokens.error(
          isBreak ? 135 : 136,
          "Cannot use a " + word + " statement outside the scope of a WHILE statement.");
    }
    return isBreak ? new Break() : new Continue();
  }

  private Statement begin() {
    if (tokens.at("TRAN") || tokens.at("TRANSACTION")) {
      return transaction(TransactionVerb.BEGIN);
    }
    boolean guarded = tokens.accept("TRY");
    List<Located> body = statements();
    if (body.isEmpty()) {
      throw tokens.unexpected();
    }
    tokens.expect("END");
    if (!guarded) {
      return new Compound(body);
    }
    tokens.expect("TRY", "BEGIN", "CATCH");
    handlerDepth++;
    List<Located> handler = statements();
    handlerDepth--;
    tokens.expect("END", "CATCH");
    return new TryCatch(body, handler);
  }

  private Statement transaction(TransactionVerb verb) {
    if (!tokens.acceptAny("TRAN", "TRANSACTION")) {
      tokens.accept("WORK");
      return new TransactionControl(verb, null);
    }
    if (tokens.atVariable()) {
      return new TransactionControl(verb, tokens.variable());
    }
    boolean named = tokens.atIdentifier() || verb == TransactionVerb.SAVE;
    return new TransactionControl(verb, named ? tokens.identifier() : null);
  }

  private Statement throwError() {
    if (atValue()) {
      List<Expression> arguments = tokens.commaList(rows::constantOrVariable);
      if (arguments.size() != 3) {
        throw tokens.unexpected();
      }
      return new Throw(arguments);
    }
    if (handlerDepth == 0) {
      throw tokens.error(
          10704, "To rethrow an error, a THROW statement must be used inside a CATCH block.");
    }
    return new Throw(List.of());
  }

  private Statement raiseError() {
    List<Expression> arguments = tokens.parenthesizedList(rows::constantOrVariable);
    if (arguments.size() < 3) {
      throw tokens.unexpected();
    }
    if (tokens.accept("WITH")) {
      tokens.commaList(tokens::word);
    }
    return new RaiseError(arguments);
  }

  private Statement declare() {
    if (!tokens.atVariable() || tokens.peek(1).key().equals("CURSOR")) {
      throw tokens.notImplemented("cursors");
    }
    if (!tokens.peek(tokens.peek(1).key().equals("AS") ? 2 : 1).key().equals("TABLE")) {
      return new Declare(tokens.commaList(this::declaration));
    }
    String name = tokens.declareVariable();
    tokens.accept("AS");
    tokens.expect("TABLE");
    return new DeclareTable(name, tokens.parenthesized(tables::elements));
  }

  private Declaration declaration() {
    String name = tokens.declareVariable();
    tokens.accept("AS");
    return new Declaration(
        name,
        TypeParser.type(tokens),
        tokens.accept("=") ? expressions.scalar() : null,
        tokens.acceptAny("OUTPUT", "OUT"));
  }

  private Statement set() {
    if (tokens.atVariable()) {
      String name = tokens.variable();
      return new SetVariable(name, expressions.assignedValue(new Expression.Variable(name)));
    }
    if (tokens.accept("IDENTITY_INSERT")) {
      return new SetIdentityInsert(tokens.name(), tokens.word().equals("ON"));
    }
    if (tokens.accept("TRANSACTION", "ISOLATION", "LEVEL")
        || tokens.accept("TRAN", "ISOLATION", "LEVEL")) {
      boolean twoWords = tokens.at("READ") || tokens.at("REPEATABLE");
      return new SetOption(
          List.of("ISOLATION"), twoWords ? tokens.word() + "_" + tokens.word() : tokens.word());
    }
    tokens.accept("STATISTICS");
    List<String> options = tokens.commaList(tokens::word);
    String sign = tokens.accept("-") ? "-" : "";
    return new SetOption(options, sign + tokens.next().text().toUpperCase(Locale.ROOT));
  }

  private Statement backupOrRestore(String verb) {
    if (!tokens.accept("DATABASE")) {
      throw tokens.notImplemented(verb + " " + tokens.word());
    }
    String database = tokens.identifier();
    tokens.expect(verb.equals("BACKUP") ? "TO" : "FROM", "DISK", "=");
    Expression disk = rows.constantOrVariable();
    Set<String> options =
        tokens.accept("WITH") ? Set.copyOf(tokens.commaList(this::backupOption)) : Set.of();
    if (options.contains("DIFFERENTIAL") || options.contains("NORECOVERY")) {
      throw tokens.notImplemented("backups other than full ones");
    }
    return verb.equals("BACKUP")
        ? new Backup(database, disk)
        : new Restore(database, disk, options);
  }

  private String backupOption() {
    String option = tokens.word();
    if (option.equals("MOVE")) {
      tokens.string();
      tokens.expect("TO");
      tokens.string();
    } else if (tokens.accept("=")) {
      tokens.next();
    }
    return option;
  }
}
