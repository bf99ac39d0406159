package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.syntax.Parser;
import io.tailrace.simulator.syntax.Statement;
import io.tailrace.simulator.syntax.TypeName;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The columns of a system table, view or result, declared as T-SQL declares a table's. */
public final class Shape {
  private final List<ResultColumn> columns;

  /** A column allows NULL unless it says NOT NULL. */
  public Shape(String declaration) {
    var table =
        (Statement.DeclareTable)
            Parser.parse("DECLARE @shape TABLE (" + declaration + ")").get(0).statement();
    columns =
        table.elements().columns().stream()
            .map(
                column ->
                    new ResultColumn(
                        column.name(),
                        type(Objects.requireNonNull(column.type())),
                        !Objects.equals(column.nullable(), false)))
            .toList();
  }

  public static SqlType type(TypeName name) {
    return SqlType.named(name.name(), name.arguments(), 1).orElseThrow();
  }

  public static @Nullable Object[] row(@Nullable Object... values) {
    return values;
  }

  public List<ResultColumn> columns(Collation collation) {
    return columns.stream()
        .map(
            column ->
                new ResultColumn(
                    column.name(),
                    column.type().withCollation(collation).asColumn(),
                    column.nullable()))
        .toList();
  }

  /** As the columns of a table, numbered from 1. */
  public List<Column> tableColumns(Collation collation) {
    List<Column> numbered = new ArrayList<>();
    for (ResultColumn column : columns(collation)) {
      numbered.add(Column.of(numbered.size() + 1, column.name(), column.type(), column.nullable()));
    }
    return numbered;
  }
}
