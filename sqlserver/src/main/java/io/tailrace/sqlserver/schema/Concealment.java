package io.tailrace.sqlserver.schema;

import java.util.List;
import java.util.Optional;

/**
 * What the server may keep from the login in a table, with no error.
 *
 * @param maskedColumns those of the table that the login reads as placeholders
 * @param maskedChanges likewise in the change table
 * @param policy an enabled security policy that filters the table's rows
 * @param seesPolicies whether the login would see every such policy
 */
public record Concealment(
    List<String> maskedColumns,
    List<String> maskedChanges,
    Optional<String> policy,
    boolean seesPolicies) {

  public static final Concealment NONE =
      new Concealment(List.of(), List.of(), Optional.empty(), true);

  public boolean mayHideRows() {
    return policy.isPresent() || !seesPolicies;
  }
}
