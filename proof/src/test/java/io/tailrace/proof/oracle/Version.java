package io.tailrace.proof.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * One version of a Delta table.
 *
 * @param columns by their first names
 * @param spelled the columns as it names them
 * @param state its domain metadata
 * @param feed what a reader of the change data feed gets; null if the table has none
 */
record Version(
    Target target,
    long number,
    List<String> columns,
    List<String> spelled,
    List<Row> rows,
    JsonNode state,
    List<Row> feed) {
  String position() {
    return state.at("/position/lsn").textValue();
  }

  /** What its own state says. */
  Claim claim() {
    return new Claim(position(), Instant.parse(state.at("/position/time").textValue()), 0);
  }

  boolean settling() {
    return state.hasNonNull("overlap");
  }

  /**
   * A restore can take back the capture of a column that the source keeps, and history then retires
   * it.
   */
  Version withoutRetiredAdditions() {
    List<String> kept = new ArrayList<>(columns);
    for (JsonNode column : state.at("/layout/columns")) {
      String name = Aliases.firstName(column.get("name").asText());
      if (column.get("status").asText().equals("RETIRED") && name.matches("(added|filled)\\d+")) {
        kept.remove(name);
      }
    }
    return new Version(target, number, kept, spelled, rows, state, feed);
  }

  /** The same in all versions from one snapshot up to the next. */
  String load() {
    return state.get("load_id").textValue();
  }

  @Override
  public String toString() {
    return "%s version %s (%s at %s)".formatted(target.name(), number, target.method(), position());
  }
}
