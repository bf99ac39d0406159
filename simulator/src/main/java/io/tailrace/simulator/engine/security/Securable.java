package io.tailrace.simulator.engine.security;

import io.tailrace.simulator.syntax.Dcl;

/** What a database permission is on. The column id is 0 unless it is a column. */
public record Securable(Dcl.SecurableKind kind, int id, int columnId) {
  public static final Securable DATABASE = new Securable(Dcl.SecurableKind.DATABASE, 0, 0);

  public static Securable schema(int schemaId) {
    return new Securable(Dcl.SecurableKind.SCHEMA, schemaId, 0);
  }

  public static Securable object(int objectId) {
    return column(objectId, 0);
  }

  public static Securable column(int objectId, int columnId) {
    return new Securable(Dcl.SecurableKind.OBJECT, objectId, columnId);
  }
}
