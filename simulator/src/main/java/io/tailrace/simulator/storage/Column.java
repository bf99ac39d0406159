package io.tailrace.simulator.storage;

import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.SqlType;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param id the {@code column_id}, which is never used twice in one table
 * @param aliasType the name of the alias type it was declared with
 * @param computed the value is worked out at each write and stored, persisted or not
 */
public record Column(
    int id,
    String name,
    SqlType type,
    boolean nullable,
    @Nullable String aliasType,
    @Nullable Identity identity,
    @Nullable Default defaultValue,
    @Nullable Expression computed,
    Set<Trait> traits) {

  /** The numbering of an identity column. */
  public record Identity(long seed, long increment) {}

  /** A default constraint, with its source text. */
  public record Default(int objectId, String name, Expression expression, String text) {}

  /** The yes-or-no properties that few columns have. */
  public enum Trait {
    PERSISTED,
    NONDETERMINISTIC,
    IMPRECISE,
    SPARSE,
    COLUMN_SET,
    HIDDEN,
    MASKED,
    ROW_GUID,
    ROW_START,
    ROW_END
  }

  public static Column of(int id, String name, SqlType type, boolean nullable) {
    return new Column(id, name, type, nullable, null, null, null, null, Set.of());
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  public Column withName(String newName) {
    return new Column(
        id, newName, type, nullable, aliasType, identity, defaultValue, computed, traits);
  }

  public Column withType(SqlType newType, boolean newNullable, @Nullable String newAliasType) {
    return new Column(
        id, name, newType, newNullable, newAliasType, identity, defaultValue, computed, traits);
  }

  public Column withDefault(@Nullable Default newDefault) {
    return new Column(id, name, type, nullable, aliasType, identity, newDefault, computed, traits);
  }

  public Column withMask(boolean masked) {
    Set<Trait> changed = new HashSet<>(traits);
    changed.remove(Trait.MASKED);
    if (masked) {
      changed.add(Trait.MASKED);
    }
    return new Column(
        id, name, type, nullable, aliasType, identity, defaultValue, computed, Set.copyOf(changed));
  }
}
