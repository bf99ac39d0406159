package io.tailrace.simulator.syntax;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A source of rows. An empty list of columns means that none were named. */
public sealed interface From {
  /** A table, view, common table or table variable. Hints are in upper case, without arguments. */
  record Named(Name name, @Nullable String alias, Set<String> hints) implements From {}

  record TableFunction(
      Name name, List<Expression> arguments, @Nullable String alias, List<String> columns)
      implements From {}

  /** CHANGETABLE(CHANGES ...). */
  record Changes(Name table, Expression since, String alias, List<String> columns)
      implements From {}

  record Derived(Select select, String alias, List<String> columns) implements From {}

  record Values(List<List<Expression>> rows, String alias, List<String> columns) implements From {}

  enum JoinKind {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    CROSS,
    CROSS_APPLY,
    OUTER_APPLY
  }

  record Join(JoinKind kind, From left, From right, @Nullable Expression on) implements From {}
}
