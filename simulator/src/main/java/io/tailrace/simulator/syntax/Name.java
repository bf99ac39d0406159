package io.tailrace.simulator.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The name of an object, without quotes. A table variable keeps its {@code @}. */
public record Name(@Nullable String database, @Nullable String schema, String object) {
  private static final Pattern NAME_PART =
      Pattern.compile(
          "(?:\\[((?:[^\\]]|\\]\\])*+)\\]|\"((?:[^\"]|\"\")*+)\"|([^.\\[\\]\"]*))(\\.|$)");

  /** Splits a dotted name that came as a string. A text that is no name has no parts. */
  public static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    Matcher part = NAME_PART.matcher(text);
    for (int start = 0; part.region(start, text.length()).lookingAt(); start = part.end()) {
      if (part.group(1) != null) {
        parts.add(part.group(1).replace("]]", "]"));
      } else {
        parts.add(part.group(2) != null ? part.group(2).replace("\"\"", "\"") : part.group(3));
      }
      if (part.group(4).isEmpty()) {
        return parts;
      }
    }
    return List.of();
  }

  /** The object that a string names, as OBJECT_ID reads it. */
  public static Optional<Name> parse(String text) {
    List<String> parts = split(text);
    return parts.isEmpty() || parts.size() > 3 ? Optional.empty() : Optional.of(of(parts));
  }

  /** From one to three parts, the last of which is the object. */
  public static Name of(List<String> parts) {
    int count = parts.size();
    String schema = count > 1 ? parts.get(count - 2) : "";
    return new Name(
        count > 2 ? parts.get(0) : null, schema.isEmpty() ? null : schema, parts.get(count - 1));
  }

  public static Name of(String object) {
    return new Name(null, null, object);
  }

  /** The name as error messages show it. */
  @Override
  public String toString() {
    if (database != null) {
      return database + "." + (schema == null ? "" : schema) + "." + object;
    }
    return schema == null ? object : schema + "." + object;
  }
}
