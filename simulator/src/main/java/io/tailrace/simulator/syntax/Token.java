package io.tailrace.simulator.syntax;

/**
 * One token.
 *
 * @param text without quotes and escapes
 * @param key what the grammar matches: a word in upper case, a symbol, or else empty
 */
record Token(Kind kind, String text, String key, int start, int end, int line) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    VARIABLE,
    INTEGER,
    DECIMAL,
    FLOAT,
    MONEY,
    STRING,
    UNICODE_STRING,
    BINARY,
    SYMBOL,
    END
  }

  boolean isString() {
    return kind == Kind.STRING || kind == Kind.UNICODE_STRING;
  }
}
