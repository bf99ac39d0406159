package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.SchemaModule;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.From;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.syntax.Select;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.value.SqlError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Defines row-level security. */
record Policies(Site site) {
  void createFunction(Ddl.CreateFunction statement) {
    Name name = statement.name();
    add(new SchemaModule.InlineFunction(nextId(), schemaForNew(name), name.object(), statement));
  }

  void create(Ddl.CreatePolicy statement) {
    site.caller().requireOnDatabase("ALTER ANY SECURITY POLICY");
    Map<Integer, Expression> filters = new HashMap<>();
    for (Ddl.Filter filter : statement.filters()) {
      Table table = site.alterable(filter.table(), 33268);
      Expression condition = condition(filter);
      Queries.columnsUsed(site.surroundings(), table.definition().columns(), condition);
      filters.put(table.objectId(), condition);
    }
    Name name = statement.name();
    add(
        new SchemaModule.Policy(
            nextId(), schemaForNew(name), name.object(), statement.enabled(), filters));
  }

  void alter(Ddl.AlterPolicy statement) {
    site.caller().requireOnDatabase("ALTER ANY SECURITY POLICY");
    SchemaModule.Policy old =
        find(SchemaModule.Policy.class, statement.name())
            .orElseThrow(() -> Site.cannotFind(statement.name(), 33268));
    catalog()
        .replaceModule(
            site.transaction(),
            old,
            new SchemaModule.Policy(
                old.objectId(), old.schema(), old.name(), statement.enabled(), old.filters()));
  }

  /** Returns false if there is no such object that the caller may drop. */
  boolean drop(Class<? extends SchemaModule> kind, Name name) {
    Optional<? extends SchemaModule> found =
        find(kind, name).filter(each -> site.caller().rights().onSchema("ALTER", each.schema()));
    found.ifPresent(old -> catalog().replaceModule(site.transaction(), old, null));
    return found.isPresent();
  }

  /** Whether the function has a row, with its parameters as the columns of a row of arguments. */
  private Expression condition(Ddl.Filter filter) {
    Ddl.CreateFunction function =
        find(SchemaModule.InlineFunction.class, filter.function())
            .orElseThrow(
                () -> new SqlError(208, "Invalid object name '" + filter.function() + "'."))
            .definition();
    List<String> names = function.parameters().stream().map(Statement.Declaration::name).toList();
    From arguments = new From.Values(List.of(filter.arguments()), "arguments", names);
    Select.Block call =
        new Select.Block(
            false,
            null,
            List.of(new Select.Star(List.of())),
            null,
            arguments,
            new Expression.Exists(function.body()),
            List.of(),
            null);
    return new Expression.Exists(new Select(List.of(), call, List.of(), null, null));
  }

  private Schema schemaForNew(Name name) {
    if (find(SchemaModule.class, name).isPresent() || site.find(name).isPresent()) {
      throw Constraints.nameTaken(name.object());
    }
    return site.schemaFor(name.schema());
  }

  private <T extends SchemaModule> Optional<T> find(Class<T> kind, Name name) {
    Caller caller = site.caller();
    String schema =
        Objects.requireNonNullElse(name.schema(), caller.rights().user().defaultSchema());
    return catalog().modules(kind).stream()
        .filter(
            each ->
                caller.sameName(each.name(), name.object())
                    && caller.sameName(each.schema().name(), schema))
        .findAny();
  }

  private void add(SchemaModule module) {
    catalog().replaceModule(site.transaction(), null, module);
  }

  private int nextId() {
    return site.caller().database().nextObjectId();
  }

  private Catalog catalog() {
    return site.caller().catalog();
  }
}
