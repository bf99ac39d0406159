package io.tailrace.simulator.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement about logins, users, roles and permissions. */
public sealed interface Dcl extends Statement {
  record CreateLogin(String name, String password, @Nullable String defaultDatabase)
      implements Dcl {}

  /** What is null stays as it is. */
  record AlterLogin(String name, @Nullable String password, @Nullable Boolean enabled)
      implements Dcl {}

  record CreateUser(String name, @Nullable String login, @Nullable String defaultSchema)
      implements Dcl {}

  record CreateRole(String name) implements Dcl {}

  record AlterRole(boolean serverRole, String role, String member, boolean add) implements Dcl {}

  enum PrincipalKind {
    LOGIN,
    USER,
    ROLE
  }

  record DropPrincipal(PrincipalKind kind, String name, boolean ifExists) implements Dcl {}

  enum Verb {
    GRANT,
    DENY,
    REVOKE
  }

  enum SecurableKind {
    DATABASE,
    SCHEMA,
    OBJECT
  }

  /** The name is in upper case, such as {@code VIEW DATABASE STATE}. */
  record Permission(String name, List<String> columns) {}

  /** Without a securable, the permissions are on the database or the server. */
  record SetPermissions(
      Verb verb,
      List<Permission> permissions,
      SecurableKind kind,
      @Nullable Name securable,
      List<String> principals)
      implements Dcl {}
}
