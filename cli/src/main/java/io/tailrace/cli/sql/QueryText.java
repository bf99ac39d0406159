package io.tailrace.cli.sql;

import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A query as the user wrote it: what it may name, and the Databricks spellings in it. */
record QueryText(String sql) {
  private static final String STRING_OR_COMMENT = "'[^']*+'|--[^\\n]*+|/\\*(?s:.*?)\\*/";
  private static final String QUOTED_NAME = "\"[^\"]*+\"";
  private static final String NOT_AFTER_NAME = "(?<![\\p{L}\\p{N}_$])";
  private static final Pattern CATALOG_QUERY =
      Pattern.compile("(?i)information_schema|duckdb_(tables|views|columns)");
  private static final Pattern JSON_PATH =
      Pattern.compile(
          "(?i)(?<target>%s(?<column>(?:\\w++\\.)?(?:details|error)):(?<path>[a-z_](?:[\\w.]|\\[\\d++])*+))|%s|%s"
              .formatted(NOT_AFTER_NAME, STRING_OR_COMMENT, QUOTED_NAME));

  /** It may say yes too often, which only costs time. */
  boolean mayName(String name) {
    String spellings = Pattern.quote(name) + "|" + Pattern.quote(name.replace("\"", "\"\""));
    return Pattern.compile("(?iu)" + NOT_AFTER_NAME + "(?:" + spellings + ")(?![\\p{L}\\p{N}_$])")
        .matcher(sql)
        .find();
  }

  boolean isShowTables() {
    return sql.matches("(?i)\\s*show\\s+(all\\s+)?tables[\\s;]*");
  }

  boolean readsCatalog() {
    return CATALOG_QUERY.matcher(sql).find();
  }

  /** {@code details:a.b} as a look-up in JSON, which DuckDB would take for an alias. */
  QueryText withJsonPaths() {
    return replace(
        JSON_PATH,
        found ->
            "json_extract_string(%s, '$.%s')"
                .formatted(found.group("column"), found.group("path")));
  }

  /**
   * {@code catalog.schema.} as the one schema that stands for it. The catalog cannot be one of
   * DuckDB's, which reserves {@code main}, the most common name.
   */
  QueryText withSchemaFor(String catalog, String schema, String standIn) {
    Pattern qualified =
        Pattern.compile(
            "(?iu)(?<target>%s%s\\s*\\.\\s*%s(?=\\s*\\.))|%s|%s"
                .formatted(
                    NOT_AFTER_NAME, part(catalog), part(schema), STRING_OR_COMMENT, QUOTED_NAME));
    return replace(qualified, found -> DuckDb.name(standIn));
  }

  private static String part(String name) {
    return "(?:" + Pattern.quote(name) + "|" + Pattern.quote(DuckDb.name(name)) + ")";
  }

  /** The pattern's other branches step over strings, comments and quoted names. */
  private QueryText replace(Pattern pattern, Function<Matcher, String> replacement) {
    Matcher found = pattern.matcher(sql);
    StringBuilder result = new StringBuilder();
    while (found.find()) {
      if (found.group("target") != null) {
        found.appendReplacement(result, Matcher.quoteReplacement(replacement.apply(found)));
      }
    }
    return new QueryText(found.appendTail(result).toString());
  }
}
