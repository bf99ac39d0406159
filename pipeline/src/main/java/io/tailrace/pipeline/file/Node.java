package io.tailrace.pipeline.file;

import java.util.List;
import java.util.Map;

/** A value in the file. Every scalar stays text, so that {@code 0123} and {@code yes} survive. */
sealed interface Node {
  int line();

  /** A scalar; {@code absent} when it is empty or an unquoted null. */
  record Text(int line, String text, boolean absent) implements Node {}

  /** A list; {@code bracketed} when it was written as {@code [a, b]}. */
  record Items(int line, List<Node> items, boolean bracketed) implements Node {}

  record Mapping(int line, Map<String, Entry> entries) implements Node {}

  /** A mapping's value, with the line of its key. */
  record Entry(int line, Node value) {}
}
