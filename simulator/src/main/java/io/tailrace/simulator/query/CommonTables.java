package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Binds the queries of a WITH clause, recursive ones too. */
final class CommonTables {
  /** The most that MAXRECURSION can be set to. Query hints are not read, so it always applies. */
  private static final int MAX_RECURSION = 32_767;

  private CommonTables() {}

  /** The scope that also has these names. */
  static Scope declare(Scope outer, List<Select.CommonTable> tables) {
    Scope scope = outer;
    for (Select.CommonTable table : tables) {
      Scope earlier = scope;
      scope = scope.with(new Scope.CommonTable(table, () -> bind(earlier, table)));
    }
    return scope;
  }

  private static Query bind(Scope scope, Select.CommonTable table) {
    Select select = table.select();
    if (!(select.body() instanceof Select.SetOperation union)
        || union.operator() != Select.SetOperator.UNION_ALL
        || !select.orderBy().isEmpty()) {
      return renamed(scope, table, Selects.bind(scope, select));
    }
    Query anchor = renamed(scope, table, Selects.bind(scope, union.left()));
    Source previous = nullable(anchor);
    Query oneRow = Query.over(Plan.ONE_ROW, previous);
    boolean[] recursive = {false};
    Scope.CommonTable self =
        new Scope.CommonTable(
            table,
            () -> {
              recursive[0] = true;
              return new Query(oneRow.plan(), oneRow.names(), oneRow.values(), true);
            });
    Query member = Selects.bind(scope.with(self), union.right());
    if (!recursive[0]) {
      return SetOperations.combine(union.operator(), anchor, member);
    }
    requireSameTypes(table, anchor, member);
    Source result = nullable(anchor);
    return Query.over(Plan.filling(result.slot, () -> recur(anchor, member, previous)), result);
  }

  /** Like SQL Server, runs the recursive member for one earlier row at a time. */
  private static Cursor recur(Query anchor, Query member, Source previous) {
    return new Cursor() {
      private Iterator<@Nullable Object[]> level = Collections.emptyIterator();
      private List<@Nullable Object[]> nextLevel = new ArrayList<>();
      private Cursor rows = anchor.open();
      private int depth;

      @Override
      public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = rows.next();
        while (row == null) {
          if (!level.hasNext()) {
            if (nextLevel.isEmpty()) {
              return null;
            }
            level = nextLevel.iterator();
            nextLevel = new ArrayList<>();
            depth++;
          }
          previous.slot.values = level.next();
          rows = member.open();
          row = rows.next();
        }
        if (depth > MAX_RECURSION) {
          throw new SqlError(
              530,
              "The statement terminated. The maximum recursion "
                  + MAX_RECURSION
                  + " has been exhausted before statement completion.");
        }
        nextLevel.add(row);
        return row;
      }
    };
  }

  private static Query renamed(Scope scope, Select.CommonTable table, Query query) {
    List<ResultColumn> columns =
        Query.named(scope.context(), table.name(), query.columns(), table.columns());
    return new Query(
        query.plan(), columns.stream().map(ResultColumn::name).toList(), query.values());
  }

  private static Source nullable(Query anchor) {
    Source source = new Source(Name.of(""), anchor.columns());
    source.makeOptional();
    return source;
  }

  private static void requireSameTypes(Select.CommonTable table, Query anchor, Query member) {
    SetOperations.requireSameWidth(anchor, member);
    List<ResultColumn> columns = anchor.columns();
    for (int position = 0; position < columns.size(); position++) {
      String memberType = member.columns().get(position).type().toString();
      if (!columns.get(position).type().toString().equals(memberType)) {
        throw new SqlError(
            240,
            "Types don't match between the anchor and the recursive part in column \""
                + columns.get(position).name()
                + "\" of recursive query \""
                + table.name()
                + "\".");
      }
    }
  }
}
