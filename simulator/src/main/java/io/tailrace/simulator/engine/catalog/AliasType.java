package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.value.SqlType;

/** A type made by CREATE TYPE, or sysname. */
public record AliasType(int id, Schema schema, String name, SqlType base, boolean nullable) {
  public static final AliasType SYSNAME =
      new AliasType(256, new Schema(4, "sys"), "sysname", SqlType.SYSNAME, false);

  /** How a column refers to it. */
  public String qualifiedName() {
    return schema.name() + "." + name;
  }
}
