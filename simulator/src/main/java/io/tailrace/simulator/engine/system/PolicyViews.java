package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.SchemaModule;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.engine.catalog.View;
import java.util.Map;
import java.util.stream.Stream;

/** The views of row-level security. SELECT on a table does not reveal its policy. */
final class PolicyViews {
  private PolicyViews() {}

  static Map<String, View> views() {
    return Map.of(
        "security_policies",
        View.of(
            "name sysname NOT NULL, object_id int NOT NULL, schema_id int NOT NULL, is_enabled bit NOT NULL",
            caller ->
                visible(caller)
                    .map(
                        policy ->
                            Shape.row(
                                policy.name(),
                                policy.objectId(),
                                policy.schema().id(),
                                policy.enabled()))
                    .toList()),
        "security_predicates",
        View.of(
            """
            object_id int NOT NULL, target_object_id int NOT NULL, predicate_type int,
            predicate_type_desc nvarchar(60)""",
            caller ->
                visible(caller)
                    .flatMap(
                        policy ->
                            policy.filters().keySet().stream()
                                .map(table -> Shape.row(policy.objectId(), table, 0, "FILTER")))
                    .toList()));
  }

  private static Stream<SchemaModule.Policy> visible(Caller caller) {
    return caller.catalog().modules(SchemaModule.Policy.class).stream()
        .filter(
            policy ->
                caller.rights().onDatabase("ALTER ANY SECURITY POLICY")
                    || caller.rights().onSchema("VIEW DEFINITION", policy.schema()));
  }
}
