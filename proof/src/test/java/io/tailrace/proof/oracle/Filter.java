package io.tailrace.proof.oracle;

import java.util.List;
import java.util.Set;

/** A {@code row_filter} twice over: as the pipeline file has it, and as a test of a model's row. */
public enum Filter {
  NONE(""),
  /** Every update raises v, so a row leaves and comes back several times. */
  BY_VALUE("v IN (0, 1, 3, 6, 8) OR v > 10"),
  BY_KEY("id NOT BETWEEN 12 AND 22 AND region <> 'c'"),
  /** It is unknown for a null. */
  BY_NOTE("NOT (note = 'n')");

  public final String text;

  Filter(String text) {
    this.text = text;
  }

  List<Row> of(List<Row> rows) {
    return this == NONE ? rows : rows.stream().filter(this::matches).toList();
  }

  Model.Table of(Model.Table table) {
    return new Model.Table(table.columns(), of(table.rows()));
  }

  private boolean matches(Row row) {
    return switch (this) {
      case NONE -> true;
      case BY_VALUE -> Set.of(0, 1, 3, 6, 8).contains(row.number("v")) || row.number("v") > 10;
      case BY_KEY ->
          (row.number("id") < 12 || row.number("id") > 22)
              && !row.get("region").equalsIgnoreCase("c");
      case BY_NOTE ->
          row.get("note") != null && !row.get("note").stripTrailing().equalsIgnoreCase("n");
    };
  }
}
