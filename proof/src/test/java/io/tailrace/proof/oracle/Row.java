package io.tailrace.proof.oracle;

import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** A row as text, by column. A null value has no entry. */
public record Row(Map<String, String> values) {
  public Row {
    values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  public String get(String column) {
    return values.get(column);
  }

  public int number(String column) {
    return Integer.parseInt(values.get(column));
  }

  public Row with(String column, Object value) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.compute(column, (name, old) -> value == null ? null : value.toString());
    return new Row(changed);
  }

  public Row only(Collection<String> columns) {
    Map<String, String> kept = new TreeMap<>(values);
    kept.keySet().retainAll(columns);
    return new Row(kept);
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
