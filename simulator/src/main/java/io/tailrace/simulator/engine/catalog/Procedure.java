package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.syntax.Parser;
import io.tailrace.simulator.syntax.Statement;
import java.util.List;
import java.util.function.BiConsumer;

/** A system procedure. It returns 0, or fails by throwing. */
public record Procedure(
    List<Statement.Declaration> parameters, BiConsumer<Caller, Arguments> body) {
  public static Procedure of(String parameters, BiConsumer<Caller, Arguments> body) {
    return new Procedure(Parser.parameters(parameters), body);
  }
}
