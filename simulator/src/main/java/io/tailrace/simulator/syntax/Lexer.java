package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Splits T-SQL into tokens, and drops white space and comments. */
final class Lexer {
  private static final int LONGEST_NAME = 128;
  private static final Set<String> PAIRS =
      Set.of(
          "<=", ">=", "<>", "!=", "!<", "!>", "::", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=");

  private final String source;
  private final List<Token> tokens = new ArrayList<>();
  private int position;
  private int start;
  private int line = 1;
  private int startLine;

  private Lexer(String source) {
    this.source = source;
  }

  static List<Token> tokens(String source) {
    Lexer lexer = new Lexer(source);
    while (lexer.position < source.length()) {
      lexer.next();
    }
    lexer.tokens.add(new Token(Kind.END, "", "", source.length(), source.length(), lexer.line));
    return lexer.tokens;
  }

  private void next() {
    start = position;
    startLine = line;
    char first = at(0);
    if (Character.isWhitespace(first) || first == '\uFEFF') {
      advance();
    } else if (first == '-' && at(1) == '-') {
      while (position < source.length() && at(0) != '\n') {
        position++;
      }
    } else if (first == '/' && at(1) == '*') {
      blockComment();
    } else if (first == '\'') {
      add(Kind.STRING, quoted('\''));
    } else if ((first == 'N' || first == 'n') && at(1) == '\'') {
      position++;
      add(Kind.UNICODE_STRING, quoted('\''));
    } else if (first == '[' || first == '"') {
      name(Kind.QUOTED_NAME, quoted(first == '[' ? ']' : '"'));
    } else if (first == '0' && (at(1) == 'x' || at(1) == 'X')) {
      binary();
    } else if (isDigit(first) || (first == '.' && isDigit(at(1)))) {
      Kind kind = number();
      add(kind, source.substring(start, position));
    } else if (first == '$' && (isDigit(at(1)) || at(1) == '.')) {
      position++;
      number();
      add(Kind.MONEY, source.substring(start + 1, position));
    } else if (isNamePart(first)) {
      while (isNamePart(at(0))) {
        position++;
      }
      name(first == '@' ? Kind.VARIABLE : Kind.WORD, source.substring(start, position));
    } else {
      position += PAIRS.contains("" + first + at(1)) ? 2 : 1;
      add(Kind.SYMBOL, source.substring(start, position));
    }
  }

  private void blockComment() {
    int depth = 0;
    do {
      if (position >= source.length()) {
        throw new SyntaxError(113, "Missing end comment mark '*/'.", line);
      }
      if (at(0) == '/' && at(1) == '*') {
        depth++;
        position += 2;
      } else if (at(0) == '*' && at(1) == '/') {
        depth--;
        position += 2;
      } else {
        advance();
      }
    } while (depth > 0);
  }

  private String quoted(char close) {
    StringBuilder text = new StringBuilder();
    position++;
    while (position < source.length()) {
      char next = advance();
      if (next == close) {
        if (at(0) != close) {
          return text.toString();
        }
        position++;
      } else if (close == '\''
          && next == '\\'
          && (at(0) == '\n' || source.startsWith("\r\n", position))) {
        // In a string, a backslash at the end of a line joins the next line to it.
        position += at(0) == '\r' ? 1 : 0;
        advance();
        continue;
      }
      text.append(next);
    }
    throw new SyntaxError(
        105, "Unclosed quotation mark after the character string '" + text + "'.", startLine);
  }

  private void binary() {
    position += 2;
    while (HexFormat.isHexDigit(at(0))) {
      position++;
    }
    String digits = source.substring(start + 2, position);
    add(Kind.BINARY, digits.length() % 2 == 0 ? digits : "0" + digits);
  }

  private Kind number() {
    Kind kind = Kind.INTEGER;
    skipDigits();
    if (at(0) == '.') {
      kind = Kind.DECIMAL;
      position++;
      skipDigits();
    }
    int sign = at(1) == '+' || at(1) == '-' ? 1 : 0;
    if ((at(0) == 'e' || at(0) == 'E') && isDigit(at(1 + sign))) {
      kind = Kind.FLOAT;
      position += 1 + sign;
      skipDigits();
    }
    return kind;
  }

  private void skipDigits() {
    while (isDigit(at(0))) {
      position++;
    }
  }

  private void name(Kind kind, String text) {
    if (text.length() > LONGEST_NAME) {
      throw new SyntaxError(
          103,
          "The identifier that starts with '%s' is too long. Maximum length is %d."
              .formatted(text.substring(0, LONGEST_NAME), LONGEST_NAME),
          line);
    }
    if (text.isEmpty()) {
      throw new SyntaxError(1038, "An object or column name is missing or empty.", line);
    }
    add(kind, text);
  }

  private void add(Kind kind, String text) {
    String key = kind == Kind.WORD || kind == Kind.SYMBOL ? text.toUpperCase(Locale.ROOT) : "";
    tokens.add(new Token(kind, text, key, start, position, startLine));
  }

  private char advance() {
    char next = source.charAt(position++);
    if (next == '\n') {
      line++;
    }
    return next;
  }

  private char at(int offset) {
    return position + offset < source.length() ? source.charAt(position + offset) : '\0';
  }

  private static boolean isDigit(char character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isNamePart(char character) {
    return Character.isLetterOrDigit(character) || "_@#$".indexOf(character) >= 0;
  }
}
