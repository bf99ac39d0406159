package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Expression;
import java.util.Map;

/** An object of a schema that is no table. */
public sealed interface SchemaModule {
  int objectId();

  Schema schema();

  String name();

  /** An inline function. It serves only as the predicate of a policy. */
  record InlineFunction(int objectId, Schema schema, String name, Ddl.CreateFunction definition)
      implements SchemaModule {}

  /** A security policy, with the condition that each table's rows must meet, by the table's id. */
  record Policy(
      int objectId, Schema schema, String name, boolean enabled, Map<Integer, Expression> filters)
      implements SchemaModule {}
}
