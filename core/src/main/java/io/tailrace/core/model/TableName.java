package io.tailrace.core.model;

import java.io.Serializable;

/** A table in the source database, spelled without brackets. */
public record TableName(String schema, String table) implements Serializable {
  @Override
  public String toString() {
    return schema + "." + table;
  }
}
