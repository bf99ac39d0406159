package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * sp_rename, for a table, a column or an index. The new name is taken as it is, brackets and all.
 */
public final class Renaming {
  public static final String PARAMETERS =
      "@objname nvarchar(1035), @newname sysname, @objtype varchar(13) = NULL";

  private Renaming() {}

  public static void rename(Site site, Arguments arguments) {
    String name = arguments.text("@objname");
    String newName = arguments.text("@newname");
    if (name == null || newName == null || newName.isEmpty()) {
      throw new SqlError(
          15223,
          11,
          1,
          "Error: The input parameters 'objname' and 'newname' are not allowed to be null.");
    }
    String type =
        Objects.requireNonNullElse(arguments.text("@objtype"), "").toUpperCase(Locale.ROOT);
    if (!type.matches("|OBJECT|COLUMN|INDEX")) {
      throw SqlError.notImplemented("sp_rename of a " + type);
    }
    site.caller()
        .work()
        .atomically(
            transaction -> {
              if (!rename(site, Name.split(name), newName, type)) {
                throw type.isEmpty()
                    ? new SqlError(
                        15225,
                        11,
                        1,
                        "No item by the name of '"
                            + name
                            + "' could be found in the current database.")
                    : new SqlError(
                        15248,
                        11,
                        1,
                        "Either the parameter @objname is ambiguous or the claimed @objtype ("
                            + type
                            + ") is wrong.");
              }
            });
    site.caller()
        .work()
        .message(
            15477,
            "Caution: Changing any part of an object name could break scripts and stored procedures.");
  }

  private static boolean rename(Site site, List<String> parts, String newName, String type) {
    int last = parts.size() - 1;
    if (type.matches("|OBJECT")
        && last >= 0
        && last < 3
        && site.caller().table(Name.of(parts)).isPresent()) {
      Table table = site.alterable(Name.of(parts), 15248);
      Table other = table.database().table(table.schema().name(), newName);
      if (other != null && other != table) {
        throw inUse(newName, "object");
      }
      table.database().renameTable(site.transaction(), table, table.schema(), newName);
      return true;
    }
    if (type.matches("|OBJECT")
        && last >= 0
        && last < 3
        && site.caller().visibleTables().stream()
            .flatMap(table -> Constraints.of(table.definition()).stream())
            .anyMatch(each -> site.caller().sameName(each.name(), parts.get(last)))) {
      throw SqlError.notImplemented("sp_rename of a constraint");
    }
    if (last < 1 || last > 3 || site.caller().table(Name.of(parts.subList(0, last))).isEmpty()) {
      return false;
    }
    TableAlteration alteration = new TableAlteration(site, Name.of(parts.subList(0, last)), 15248);
    return (type.matches("|COLUMN") && alteration.renameColumn(parts.get(last), newName))
        || (type.matches("|INDEX") && alteration.renameIndex(parts.get(last), newName));
  }

  static SqlError inUse(String name, String kind) {
    return new SqlError(
        15335,
        11,
        1,
        "Error: The new name '%s' is already in use as a %s name and would cause a duplicate that is not permitted."
            .formatted(name, kind));
  }
}
