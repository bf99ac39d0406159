package io.tailrace.core.model;

import java.io.Serializable;

/**
 * A table or a view of the source, spelled without brackets.
 *
 * @param database empty in a pipeline of one database
 */
public record TableName(String database, String schema, String table) implements Serializable {
  public TableName(String schema, String table) {
    this("", schema, table);
  }

  /** Whether it is the same name within a database. */
  public boolean sameAs(TableName other, boolean caseSensitive) {
    return Names.same(schema, other.schema, caseSensitive)
        && Names.same(table, other.table, caseSensitive);
  }

  public TableName in(String otherDatabase) {
    return new TableName(otherDatabase, schema, table);
  }

  @Override
  public String toString() {
    return (database.isEmpty() ? "" : database + ".") + schema + "." + table;
  }
}
