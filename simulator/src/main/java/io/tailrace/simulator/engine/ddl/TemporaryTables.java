package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.syntax.Name;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The #tables of one scope. An inner scope sees those of the outer ones. */
public final class TemporaryTables {
  private final @Nullable TemporaryTables outer;
  private final Map<String, Table> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public TemporaryTables(@Nullable TemporaryTables outer) {
    this.outer = outer;
  }

  public static boolean isTemporary(Name name) {
    return name.object().startsWith("#");
  }

  public Optional<Table> find(String name) {
    Table table = tables.get(name);
    if (table != null && !table.dropped()) {
      return Optional.of(table);
    }
    return outer == null ? Optional.empty() : outer.find(name);
  }

  void add(Transaction transaction, Table table) {
    String name = table.name();
    Table earlier = tables.get(name);
    if (earlier != null && !earlier.dropped()) {
      throw Constraints.nameTaken(name);
    }
    tables.put(name, table);
    transaction.onRollback(() -> tables.compute(name, (unused, created) -> earlier));
  }
}
