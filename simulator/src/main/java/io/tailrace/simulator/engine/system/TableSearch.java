package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.value.Like;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds what the name arguments of an ODBC catalog procedure ask for. NULL asks for all. */
record TableSearch(Caller caller, Arguments arguments, boolean patterns) {
  /**
   * By schema and name.
   *
   * @param prefix what the three parameters' names begin with, such as {@code @table}
   */
  List<Table> tables(String prefix) {
    String database = arguments.text(prefix + "_qualifier");
    if (database != null && !database.equalsIgnoreCase(caller.catalog().name())) {
      if (database.isEmpty()) {
        return List.of();
      }
      throw new SqlError(
          15250,
          "The database name component of the object qualifier must be the name of the current database.");
    }
    Predicate<String> schema = matcher(arguments.text(prefix + "_owner"));
    Predicate<String> name = matcher(arguments.text(prefix + "_name"));
    Comparator<String> order = caller.catalog().collation()::compare;
    return caller.visibleTables().stream()
        .filter(table -> schema.test(table.schema().name()) && name.test(table.name()))
        .sorted(
            Comparator.comparing((Table table) -> table.schema().name(), order)
                .thenComparing(Table::name, order))
        .toList();
  }

  Predicate<String> matcher(@Nullable String wanted) {
    if (wanted == null) {
      return name -> true;
    }
    Predicate<String> same = name -> caller.sameName(name, wanted);
    SqlType text = SqlType.SYSNAME.withCollation(caller.catalog().collation());
    return patterns ? same.or(Like.compile(wanted, null, text)::matches) : same;
  }
}
