package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.engine.catalog.AliasType;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.query.Queries;
import io.tailrace.simulator.query.Surroundings;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.syntax.CatalogText;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.syntax.TypeName;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes a column from its definition. */
final class ColumnDesign {
  private ColumnDesign() {}

  /** A column that is not computed. One in the primary key is NOT NULL unless it says otherwise. */
  static Column stored(
      Catalog catalog, int id, Ddl.ColumnDefinition definition, boolean inPrimaryKey) {
    TypeName typeName = Objects.requireNonNull(definition.type());
    Optional<AliasType> alias = catalog.aliasType(typeName.schema(), typeName.name());
    SqlType type = catalog.type(typeName);
    String collation = definition.collation();
    if (collation != null) {
      type = type.collate(Collation.named(collation));
    }
    Ddl.Identity identity = definition.identity();
    boolean generated = identity != null || definition.period() != Ddl.Period.NONE;
    boolean nullable =
        Objects.requireNonNullElse(
            definition.nullable(),
            !inPrimaryKey
                && !generated
                && type.kind() != TypeKind.ROWVERSION
                && alias.map(AliasType::nullable).orElse(true));
    if (identity != null) {
      checkIdentity(definition.name(), type, nullable);
    }
    if (definition.sparse() && !nullable) {
      throw new SqlError(
          1731,
          "Cannot create the sparse column '"
              + definition.name()
              + "' because it does not allow NULL.");
    }
    return new Column(
        id,
        definition.name(),
        type.asColumn(),
        nullable,
        alias.map(AliasType::qualifiedName).orElse(null),
        identity == null ? null : new Column.Identity(identity.seed(), identity.increment()),
        null,
        null,
        traits(definition));
  }

  static Column computed(
      Surroundings surroundings,
      List<Column> others,
      int id,
      Ddl.ColumnDefinition definition,
      boolean inPrimaryKey) {
    Expression expression = Objects.requireNonNull(definition.computed()).expression();
    String unused = CatalogText.of(expression); // Refuses a subquery.
    ResultColumn result = Queries.describe(surroundings, others, expression);
    Set<Column.Trait> traits = new HashSet<>(traits(definition));
    traits.addAll(Queries.traits(surroundings, others, expression));
    if (definition.persisted() && traits.contains(Column.Trait.NONDETERMINISTIC)) {
      throw new SqlError(
          4936,
          "Computed column '%s' cannot be persisted because the column is non-deterministic."
              .formatted(definition.name()));
    }
    boolean nullable =
        Objects.requireNonNullElse(definition.nullable(), result.nullable() && !inPrimaryKey);
    return new Column(
        id,
        definition.name(),
        result.type().asColumn(),
        nullable,
        null,
        null,
        null,
        expression,
        Set.copyOf(traits));
  }

  private static void checkIdentity(String name, SqlType type, boolean nullable) {
    if (!type.kind().isInteger() && !(type.kind().isDecimal() && type.scale() == 0)) {
      throw new SqlError(
          2749,
          "Identity column '%s' must be of data type int, bigint, smallint, tinyint, or decimal or numeric with a scale of 0."
              .formatted(name));
    }
    if (nullable) {
      throw new SqlError(
          8147, "Could not create IDENTITY attribute on nullable column '" + name + "'.");
    }
  }

  private static Set<Column.Trait> traits(Ddl.ColumnDefinition definition) {
    return Map.of(
            Column.Trait.PERSISTED,
            definition.persisted(),
            Column.Trait.SPARSE,
            definition.sparse(),
            Column.Trait.COLUMN_SET,
            definition.columnSet(),
            Column.Trait.HIDDEN,
            definition.hidden(),
            Column.Trait.MASKED,
            definition.masked(),
            Column.Trait.ROW_START,
            definition.period() == Ddl.Period.ROW_START,
            Column.Trait.ROW_END,
            definition.period() == Ddl.Period.ROW_END)
        .entrySet()
        .stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .collect(Collectors.toUnmodifiableSet());
  }
}
