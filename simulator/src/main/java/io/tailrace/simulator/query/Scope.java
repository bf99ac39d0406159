package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The names that an expression can see.
 *
 * @param parent the scope of the enclosing query
 * @param outerUses collects the columns of enclosing queries that this query refers to
 * @param aggregates takes the aggregates of a clause that allows them
 * @param windows takes the window functions of a clause that allows them
 */
record Scope(
    Context context,
    @Nullable Scope parent,
    List<Bound> outerUses,
    List<Source> sources,
    List<CommonTable> commonTables,
    @Nullable Grouping aggregates,
    @Nullable Windows windows) {

  /** A name from a WITH clause. Each use binds its query afresh. */
  record CommonTable(Select.CommonTable written, Supplier<Query> query) {}

  Scope(Context context) {
    this(context, null, new ArrayList<>(), List.of(), List.of(), null, null);
  }

  /** The scope of a query inside this one. */
  Scope nested() {
    return new Scope(context, this, new ArrayList<>(), List.of(), commonTables, null, null);
  }

  /** The same query, with other sources in sight. */
  Scope seeing(List<Source> visible) {
    return new Scope(context, parent, outerUses, visible, commonTables, null, null);
  }

  Scope allowing(@Nullable Grouping grouping, @Nullable Windows windowFunctions) {
    return new Scope(context, parent, outerUses, sources, commonTables, grouping, windowFunctions);
  }

  Scope with(CommonTable table) {
    List<CommonTable> tables = new ArrayList<>(commonTables);
    tables.add(0, table);
    return new Scope(context, parent, outerUses, sources, tables, aggregates, windows);
  }

  @Nullable CommonTable commonTable(Name name) {
    for (CommonTable table : commonTables) {
      if (name.schema() == null && context.sameName(table.written().name(), name.object())) {
        return table;
      }
    }
    return null;
  }

  Bound bind(Expression expression) {
    return Expressions.bind(this, expression);
  }

  List<Bound> bind(List<Expression> expressions) {
    List<Bound> bound = new ArrayList<>(expressions.size());
    for (Expression expression : expressions) {
      bound.add(bind(expression));
    }
    return bound;
  }

  /** Finds a column in the nearest query that has it. */
  @Nullable Bound column(List<String> parts) {
    List<String> qualifier = parts.subList(0, parts.size() - 1);
    String name = parts.get(parts.size() - 1);
    Bound found = null;
    boolean qualifierFound = false;
    for (Source source : sources) {
      if (source.answersTo(context, qualifier)) {
        qualifierFound = !qualifier.isEmpty();
        int position = source.find(context, name);
        if (position >= 0 && found != null) {
          throw new SqlError(209, "Ambiguous column name '" + name + "'.");
        }
        found = position >= 0 ? source.field(position) : found;
      }
    }
    if (found == null && qualifierFound) {
      throw Errors.noSuchColumn(name);
    }
    if (found == null && parent != null) {
      found = parent.column(parts);
      if (found != null) {
        outerUses.add(found);
      }
    }
    return found;
  }
}
