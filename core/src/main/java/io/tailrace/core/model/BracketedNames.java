package io.tailrace.core.model;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names as T-SQL writes them. */
public final class BracketedNames {
  private static final Pattern PART = Pattern.compile("\\[((?:[^\\]]|]])++)]|([^.\\[\\]]++)");

  private BracketedNames() {}

  /** {@code [a]]b]} is {@code a]b}. Any text that is not one bracketed name stands for itself. */
  public static String unquote(String written) {
    List<String> parts = parts(written);
    return parts.size() == 1 ? parts.get(0) : written;
  }

  /** The parts of {@code [dbo].[Orders]} or {@code dbo.Orders}; else the text as one part. */
  public static List<String> parts(String written) {
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(written);
    int at = 0;
    while (part.region(at, written.length()).lookingAt()) {
      parts.add(part.group(1) != null ? part.group(1).replace("]]", "]") : part.group(2));
      if (part.end() == written.length()) {
        return parts;
      }
      if (written.charAt(part.end()) != '.') {
        break;
      }
      at = part.end() + 1;
    }
    return List.of(written);
  }

  public static String of(TableName table) {
    return Stream.of(table.database(), table.schema(), table.table())
        .filter(part -> !part.isEmpty())
        .map(part -> "[" + part.replace("]", "]]") + "]")
        .collect(Collectors.joining("."));
  }
}
