package io.tailrace.simulator.syntax;

import io.tailrace.simulator.value.SqlError;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the clauses of change tracking. */
final class TrackingParser {
  private TrackingParser() {}

  /** What follows ALTER DATABASE ... SET CHANGE_TRACKING. */
  static Ddl database(Tokens tokens, @Nullable String name) {
    Boolean on = tokens.accept("=") ? onOrOff(tokens) : null;
    Ddl.Retention retention = null;
    Boolean autoCleanup = null;
    if (on == null || (on && tokens.at("("))) {
      tokens.expect("(");
      Set<String> given = new HashSet<>();
      do {
        if (!given.add(tokens.peek().key())) {
          throw tokens.error(
              5091,
              "The change tracking option '" + tokens.word() + "' was specified more than once.");
        }
        if (tokens.accept("AUTO_CLEANUP", "=")) {
          autoCleanup = onOrOff(tokens);
        } else {
          tokens.expect("CHANGE_RETENTION", "=");
          retention = retention(tokens);
        }
      } while (tokens.accept(","));
      tokens.expect(")");
    }
    if (tokens.at(",")) {
      throw notAlone(tokens);
    }
    return new Ddl.SetDatabaseTracking(name, on, retention, autoCleanup);
  }

  static SyntaxError notAlone(Tokens tokens) {
    return compileError(
        tokens,
        22114,
        "Change tracking options for ALTER DATABASE cannot be combined with other ALTER DATABASE options.");
  }

  /** What follows ALTER TABLE, from ENABLE or DISABLE on. */
  static Ddl table(Tokens tokens, Name table) {
    boolean on = tokens.word().equals("ENABLE");
    tokens.expect("CHANGE_TRACKING");
    if (on && tokens.accept("WITH", "(")) {
      tokens.expect("TRACK_COLUMNS_UPDATED", "=");
      if (onOrOff(tokens)) {
        throw tokens.notImplemented("TRACK_COLUMNS_UPDATED = ON");
      }
      tokens.expect(")");
    }
    return new Ddl.SetTableTracking(table, on);
  }

  /** What follows the word CHANGETABLE. */
  static From changes(Tokens tokens, SelectParser selects) {
    if (tokens.at("(", "VERSION")) {
      throw tokens.notImplemented("CHANGETABLE(VERSION ...)");
    }
    tokens.expect("(", "CHANGES");
    Name table = tokens.name();
    tokens.expect(",");
    Expression since = version(tokens);
    tokens.accept(",", "FORCESEEK");
    tokens.expect(")");
    String alias = selects.alias();
    if (alias == null) {
      throw compileError(
          tokens, 22104, "A table returned by the CHANGETABLE function must be aliased.");
    }
    tokens.changeTables().add(table);
    return new From.Changes(table, since, alias, tokens.optionalColumns());
  }

  /** No other expression is allowed. */
  private static Expression version(Tokens tokens) {
    if (tokens.atVariable()) {
      return new Expression.Variable(tokens.variable());
    }
    return tokens.accept("NULL")
        ? new Expression.Literal(Expression.LiteralKind.NULL, "")
        : new Expression.Literal(
            Expression.LiteralKind.INTEGER, String.valueOf(Math.max(0, tokens.integer())));
  }

  private static Ddl.Retention retention(Tokens tokens) {
    long period = tokens.integer();
    String word = tokens.word();
    if (!word.matches("DAYS|HOURS|MINUTES")) {
      throw tokens.error(155, "'" + word + "' is not a recognized CHANGE_RETENTION option.");
    }
    ChronoUnit unit = ChronoUnit.valueOf(word);
    if (period < 1 || period > Integer.MAX_VALUE / unit.getDuration().toMinutes()) {
      throw tokens.error(
          5092, "The change tracking retention must be between 1 and 2147483647 minutes.");
    }
    return new Ddl.Retention((int) period, unit);
  }

  private static boolean onOrOff(Tokens tokens) {
    if (tokens.accept("ON")) {
      return true;
    }
    tokens.expect("OFF");
    return false;
  }

  private static SyntaxError compileError(Tokens tokens, int number, String text) {
    return new SyntaxError(new SqlError(number, text), tokens.peek().line());
  }
}
