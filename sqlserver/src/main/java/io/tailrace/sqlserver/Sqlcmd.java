package io.tailrace.sqlserver;

/** Keeps printed T-SQL from being rewritten by sqlcmd, which expands {@code $(name)} everywhere. */
final class Sqlcmd {
  private Sqlcmd() {}

  static boolean wouldRewrite(String text) {
    return text.contains("$(");
  }

  /** The same statements, in a form that every client sends as it is. */
  static String safe(String statements) {
    return wouldRewrite(statements)
        ? "EXEC (%s);".formatted(SqlBatch.text(statements).replace("$(", "$' + N'("))
        : statements;
  }
}
