package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Isolation;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Binds a FROM clause. */
final class Sources {
  private final Scope scope;

  /** Lets UPDATE, DELETE and MERGE put their target in the place of one name. */
  private final IdentityHashMap<From, Node> replacements = new IdentityHashMap<>();

  Sources(Scope scope) {
    this.scope = scope;
  }

  void replace(From from, Node node) {
    replacements.put(from, node);
  }

  Node bind(@Nullable From from) {
    return from == null ? Node.NOTHING : bind(from, List.of());
  }

  static Set<Hint> hints(Set<String> words) {
    Set<Hint> hints = EnumSet.noneOf(Hint.class);
    for (String word : words) {
      switch (word) {
        case "READUNCOMMITTED" -> hints.add(Hint.NOLOCK);
        case "SERIALIZABLE" -> hints.add(Hint.HOLDLOCK);
        case "XLOCK" -> hints.add(words.contains("TABLOCK") ? Hint.TABLOCKX : Hint.UPDLOCK);
        default ->
            Arrays.stream(Hint.values())
                .filter(hint -> hint.name().equals(word))
                .forEach(hints::add);
      }
    }
    return hints;
  }

  /** The source for a table's rows. */
  static Source of(TableReader reader, From.Named named) {
    return Source.ofColumns(exposedName(reader.table(), named), reader.definition().columns());
  }

  /** The alias, or else the full name. */
  private static Name exposedName(Table table, From.Named named) {
    return named.alias() != null
        ? Name.of(named.alias())
        : new Name(table.database().name(), table.schema().name(), named.name().object());
  }

  /** {@code lateral} is what the left side of an APPLY lets this part see. */
  private Node bind(From from, List<Source> lateral) {
    Node replacement = replacements.get(from);
    if (replacement != null) {
      return replacement;
    } else if (from instanceof From.Join join) {
      return join(join, lateral);
    } else if (from instanceof From.Named named) {
      return named(named);
    } else if (from instanceof From.Changes changes) {
      return ChangesNode.bind(scope, changes);
    }
    Scope inner = scope.seeing(lateral).nested();
    if (from instanceof From.Derived derived) {
      Query query = Selects.bind(inner, derived.select());
      Source source =
          Masks.passOn(query, derived(derived.alias(), query.columns(), derived.columns()));
      return new ComputedNode(source, query::open, !inner.outerUses().isEmpty());
    } else if (from instanceof From.Values values) {
      return values(inner, values);
    }
    From.TableFunction call = (From.TableFunction) from;
    List<Bound> arguments = inner.bind(call.arguments());
    Relation.Computed function = TableFunctions.find(scope.context(), call.name(), arguments);
    String alias = call.alias() == null ? call.name().object() : call.alias();
    return new ComputedNode(
        derived(alias, function.columns(), call.columns()),
        () -> cancellable(function.producer().rows(Bound.evaluateAll(arguments))),
        !inner.outerUses().isEmpty());
  }

  private Node join(From.Join join, List<Source> lateral) {
    From.JoinKind kind = join.kind();
    Node left = bind(join.left(), lateral);
    boolean apply = kind == From.JoinKind.CROSS_APPLY || kind == From.JoinKind.OUTER_APPLY;
    Node right = bind(join.right(), apply ? Join.concatenate(lateral, left.sources()) : lateral);
    for (Source source : right.sources()) {
      requireNewName(source.name, left.sources());
    }
    List<Source> visible = Join.concatenate(left.sources(), right.sources());
    List<Bound> on =
        Conditions.conjuncts(scope.seeing(Join.concatenate(lateral, visible)), join.on());
    List<Source> optional =
        switch (kind) {
          case LEFT, OUTER_APPLY -> right.sources();
          case RIGHT -> left.sources();
          case FULL -> visible;
          case INNER, CROSS, CROSS_APPLY -> List.of();
        };
    optional.forEach(Source::makeOptional);
    return new Join(kind, left, right, on);
  }

  private void requireNewName(Name name, List<Source> earlier) {
    for (Source other : earlier) {
      if (scope.context().sameName(other.name.object(), name.object())) {
        throw new SqlError(
            name.schema() == null ? 1011 : 1013,
            "The name '%s' is exposed more than once in a FROM clause. Use distinct correlation names."
                .formatted(name.object()));
      }
    }
  }

  private Node named(From.Named named) {
    Context context = scope.context();
    String alias = named.alias() == null ? named.name().object() : named.alias();
    Scope.CommonTable common = scope.commonTable(named.name());
    if (common != null) {
      Query query = common.query().get();
      return new ComputedNode(
          Masks.passOn(query, derived(alias, query.columns(), List.of())),
          query::open,
          query.isVolatile());
    }
    Relation relation = context.surroundings().relation(context.resolve(named.name()));
    Set<String> hints = context.hints(named);
    if (relation instanceof Relation.Computed view) {
      Name name = named.alias() == null ? named.name() : Name.of(alias);
      Source source = new Source(name, view.columns());
      Function<List<Bound>, ComputedNode> rows =
          ids ->
              new ComputedNode(
                  source, () -> cancellable(view.producer().rows(Bound.evaluateAll(ids))), false);
      boolean dirty =
          hints(hints).contains(Hint.NOLOCK)
              || context.surroundings().client().isolation() == Isolation.READ_UNCOMMITTED;
      return dirty ? rows.apply(List.of()) : new CatalogNode(context, source, rows);
    }
    Table table = ((Relation.Stored) relation).table();
    if (table.isView()) {
      return ViewNode.bind(context, table, exposedName(table, named), hints);
    }
    TableReader reader = context.read(table, hints(hints));
    Source source = of(reader, named);
    context.authorizeReading(
        table, Surroundings.Access.SELECT, () -> source.used(reader.definition().columns()));
    return TableNode.of(context, source, reader);
  }

  private Node values(Scope inner, From.Values values) {
    List<List<Bound>> rows = values.rows().stream().map(inner::bind).toList();
    List<ResultColumn> columns = new ArrayList<>();
    for (int position = 0; position < width(values.rows()); position++) {
      int column = position;
      List<Bound> cells = rows.stream().map(row -> row.get(column)).toList();
      SqlType type = Expressions.commonType(cells);
      columns.add(new ResultColumn("", type, cells.stream().anyMatch(Bound::nullable)));
      rows.forEach(row -> row.set(column, row.get(column).as(type)));
    }
    return new ComputedNode(
        derived(values.alias(), columns, values.columns()),
        () -> {
          Iterator<List<Bound>> remaining = rows.iterator();
          return () -> remaining.hasNext() ? Bound.evaluateAll(remaining.next()) : null;
        },
        !inner.outerUses().isEmpty());
  }

  /** The number of values in each row of a VALUES clause. */
  static int width(List<List<Expression>> rows) {
    int width = rows.get(0).size();
    if (rows.stream().anyMatch(row -> row.size() != width)) {
      throw new SqlError(
          10709,
          "The number of columns for each row in a table value constructor must be the same.");
    }
    return width;
  }

  private Source derived(String alias, List<ResultColumn> columns, List<String> names) {
    return new Source(Name.of(alias), Query.named(scope.context(), alias, columns, names));
  }

  private Cursor cancellable(Cursor rows) {
    Client client = scope.context().surroundings().client();
    return () -> {
      client.checkCancelled();
      return rows.next();
    };
  }
}
