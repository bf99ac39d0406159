package io.tailrace.core.model;

import java.io.Serializable;

/** A table in the source database, spelled without brackets. */
public record TableName(String schema, String table) implements Serializable {
  public boolean sameAs(TableName other, boolean caseSensitive) {
    return Names.same(schema, other.schema, caseSensitive)
        && Names.same(table, other.table, caseSensitive);
  }

  @Override
  public String toString() {
    return schema + "." + table;
  }
}
