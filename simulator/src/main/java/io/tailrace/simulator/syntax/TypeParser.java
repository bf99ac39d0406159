package io.tailrace.simulator.syntax;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Parses the name of a type. */
final class TypeParser {
  private static final Map<String, String> SYNONYMS =
      Map.of("INTEGER", "int", "DEC", "decimal", "CHARACTER", "char");
  private static final Map<String, String> VARYING =
      Map.of("char", "varchar", "nchar", "nvarchar", "binary", "varbinary");

  private TypeParser() {}

  static TypeName type(Tokens tokens) {
    if (tokens.accept("DOUBLE", "PRECISION")) {
      return new TypeName(null, "float", List.of());
    }
    Name name;
    if (tokens.accept("NATIONAL")) {
      name = Name.of(tokens.word().equals("TEXT") ? "ntext" : "nchar");
    } else if (SYNONYMS.containsKey(tokens.peek().key())) {
      name = Name.of(Objects.requireNonNull(SYNONYMS.get(tokens.word())));
    } else {
      name = tokens.name();
    }
    if (name.object().equalsIgnoreCase("xml")
        && tokens.at("(")
        && tokens.peek(1).kind() != Token.Kind.INTEGER) {
      throw tokens.notImplemented("typed xml");
    }
    String varying = VARYING.get(name.object().toLowerCase(Locale.ROOT));
    String type = varying != null && tokens.accept("VARYING") ? varying : name.object();
    List<Integer> arguments =
        tokens.at("(") ? tokens.parenthesizedList(() -> argument(tokens)) : List.of();
    return new TypeName(name.schema(), type, arguments);
  }

  private static int argument(Tokens tokens) {
    if (tokens.at("-")) {
      throw tokens.unexpected();
    }
    return tokens.accept("MAX")
        ? TypeName.MAX
        : (int) Math.min(tokens.integer(), Integer.MAX_VALUE);
  }
}
