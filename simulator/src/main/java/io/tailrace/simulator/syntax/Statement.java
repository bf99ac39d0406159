package io.tailrace.simulator.syntax;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement of a batch. */
public interface Statement {
  /** A statement with the line where it starts and its own text. */
  record Located(Statement statement, int line, String text) {}

  record Compound(List<Located> statements) implements Statement {}

  record If(Expression condition, Located then, @Nullable Located otherwise) implements Statement {}

  record While(Expression condition, Located body) implements Statement {}

  record Break() implements Statement {}

  record Continue() implements Statement {}

  record Return() implements Statement {}

  record TryCatch(List<Located> body, List<Located> handler) implements Statement {}

  /** Number, text and state; or nothing, to throw the caught error again. */
  record Throw(List<Expression> arguments) implements Statement {}

  record RaiseError(List<Expression> arguments) implements Statement {}

  record Print(Expression text) implements Statement {}

  record WaitFor(Expression delay) implements Statement {}

  record Use(String database) implements Statement {}

  record Checkpoint() implements Statement {}

  record Reconfigure() implements Statement {}

  /** A variable or a parameter. */
  record Declaration(String name, TypeName type, @Nullable Expression value, boolean output) {}

  record Declare(List<Declaration> variables) implements Statement {}

  record DeclareTable(String name, Ddl.TableElements elements) implements Statement {}

  record SetVariable(String name, Expression value) implements Statement {}

  /** Options and value in upper case. The isolation level is the option {@code ISOLATION}. */
  record SetOption(List<String> options, String value) implements Statement {}

  record SetIdentityInsert(Name table, boolean on) implements Statement {}

  enum TransactionVerb {
    BEGIN,
    COMMIT,
    ROLLBACK,
    SAVE
  }

  /** The name may be that of a variable. */
  record TransactionControl(TransactionVerb verb, @Nullable String name) implements Statement {}

  /** EXEC, of a procedure or of a string. */
  sealed interface Execution extends Statement {}

  record Argument(@Nullable String name, Expression value, boolean output) {}

  /** The procedure's name may be that of a variable. */
  record ExecuteProcedure(@Nullable String statusVariable, Name procedure, List<Argument> arguments)
      implements Execution {}

  record ExecuteText(Expression text) implements Execution {}

  record Backup(String database, Expression disk) implements Statement {}

  /** Options are in upper case, without their values. */
  record Restore(String database, Expression disk, Set<String> options) implements Statement {}
}
