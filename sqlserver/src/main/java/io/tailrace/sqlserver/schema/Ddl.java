package io.tailrace.sqlserver.schema;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A statement in a capture instance's DDL history.
 *
 * @param changesType whether it changed the type of a captured column
 */
public record Ddl(Lsn lsn, String command, boolean changesType) {
  private static final Pattern ALTERED_COLUMN =
      Pattern.compile("(?iU)\\bALTER\\s+COLUMN(?:\\s*\\[((?:[^\\]]|\\]\\])++)\\]|\\s+([\\w@#$]+))");

  /** The history has only the statement's text. One that cannot be read may concern any column. */
  boolean mayRetype(String column) {
    if (!changesType) {
      return false;
    }
    List<String> named =
        ALTERED_COLUMN
            .matcher(command)
            .results()
            .map(name -> name.group(1) == null ? name.group(2) : name.group(1).replace("]]", "]"))
            .toList();
    return named.isEmpty() || named.stream().anyMatch(column::equalsIgnoreCase);
  }

  /**
   * Whether it plainly adds that column. A mere mention of the name, as in a constraint, is not.
   */
  public boolean adds(String column) {
    String name =
        "(?:%s|%s|\\b%s\\s)"
            .formatted(
                Pattern.quote("[" + column.replace("]", "]]") + "]"),
                Pattern.quote('"' + column.replace("\"", "\"\"") + '"'),
                Pattern.quote(column));
    return Pattern.compile(
            "(?isU)\\bADD(?:\\b.*,)?\\s*%s\\s*+(?!ASC\\b|DESC\\b)[\\w\\[]".formatted(name))
        .matcher(command)
        .find();
  }

  public boolean mayDrop(String column) {
    String name = Pattern.quote(column);
    return Pattern.compile("(?isU)\\bDROP\\b.*(?<!\\w)%s(?!\\w)".formatted(name))
        .matcher(column.contains("]") ? command.replace("]]", "]") : command.replace("\"\"", "\""))
        .find();
  }

  /**
   * Throws if these statements changed a column's type more than once. The catalog shows only the
   * last type, and one in between may have rounded or cut the values.
   */
  public static void requireNoHiddenType(List<Ddl> unseen, TableName table, TableLayout layout) {
    for (StoredColumn column : layout.columns()) {
      if (column.isLive()
          && unseen.stream().filter(ddl -> ddl.mayRetype(column.sourceName())).count() > 1) {
        throw SchemaErrors.typeChangedTwice(table, column);
      }
    }
  }
}
