package io.tailrace.simulator.engine.security;

import io.tailrace.simulator.engine.security.Principals.Principal;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What one login may do in one database. A DENY at any level beats every GRANT. */
public final class Rights {
  private static final Map<String, Set<String>> ROLE_GRANTS =
      Map.of(
          "db_datareader", Set.of("SELECT"),
          "db_datawriter", Set.of("INSERT", "UPDATE", "DELETE"),
          "db_ddladmin",
              Set.of(
                  "ALTER",
                  "REFERENCES",
                  "CREATE TABLE",
                  "CREATE VIEW",
                  "CREATE SCHEMA",
                  "CREATE TYPE"),
          "db_backupoperator", Set.of("BACKUP DATABASE"),
          "db_securityadmin", Set.of("VIEW DEFINITION"));
  private static final Map<String, Set<String>> ROLE_DENIALS =
      Map.of(
          "db_denydatareader", Set.of("SELECT"),
          "db_denydatawriter", Set.of("INSERT", "UPDATE", "DELETE"));
  private static final List<String> REVEALING =
      List.of(
          "SELECT",
          "VIEW DEFINITION",
          "INSERT",
          "UPDATE",
          "DELETE",
          "ALTER",
          "REFERENCES",
          "VIEW CHANGE TRACKING");

  private final Account account;
  private final Principals principals;
  private final Principal user;
  private final Set<Integer> identities;
  private final List<String> fixedRoles;

  private Rights(Account account, Principals principals, Principal user) {
    this.account = account;
    this.principals = principals;
    this.user = user;
    this.identities = principals.identities(user);
    this.fixedRoles = Principals.fixedRoles(identities);
  }

  /** Empty if the login cannot enter the database. */
  public static Optional<Rights> of(Account account, Principals principals, boolean admitsGuests) {
    Optional<Principal> user =
        account.sysadmin() ? principals.find("dbo") : principals.userOf(account.name());
    if (user.isEmpty() && admitsGuests) {
      user = principals.find("guest");
    }
    return user.map(found -> new Rights(account, principals, found))
        .filter(
            rights ->
                rights.isDbo() || !rights.said(false, "CONNECT", List.of(Securable.DATABASE)));
  }

  public Principal user() {
    return user;
  }

  public boolean isOwner() {
    return fixedRoles.contains("db_owner");
  }

  public boolean isMember(String role) {
    return principals.find(role).filter(found -> identities.contains(found.id())).isPresent();
  }

  public boolean onDatabase(String permission) {
    return permission.equals("CONNECT") || allows(permission, List.of(Securable.DATABASE));
  }

  public boolean onSchema(String permission, Schema schema) {
    return allows(permission, List.of(Securable.DATABASE, Securable.schema(schema.id())));
  }

  public boolean onTable(String permission, Table table) {
    return onColumn(permission, table, 0);
  }

  public boolean onColumn(String permission, Table table, int columnId) {
    return allows(
        permission,
        List.of(
            Securable.DATABASE,
            Securable.schema(table.schema().id()),
            Securable.object(table.objectId()),
            Securable.column(table.objectId(), columnId)));
  }

  public boolean onAnyColumn(String permission, Table table) {
    return table.definition().columns().stream()
        .anyMatch(column -> onColumn(permission, table, column.id()));
  }

  /** Whether the catalog shows the table, which takes any permission on it. */
  public boolean sees(Table table) {
    List<Securable> levels =
        List.of(
            Securable.DATABASE,
            Securable.schema(table.schema().id()),
            Securable.object(table.objectId()));
    return isDbo()
        || (!said(false, "VIEW DEFINITION", levels)
            && (REVEALING.stream().anyMatch(permission -> onTable(permission, table))
                || onAnyColumn("SELECT", table)));
  }

  private boolean isDbo() {
    return user.id() == 1;
  }

  private boolean allows(String permission, List<Securable> levels) {
    if (isDbo()) {
      return true;
    }
    if (said(false, permission, levels) || comesWithRole(ROLE_DENIALS, permission)) {
      return false;
    }
    return isOwner()
        || said(true, permission, levels)
        || comesWithRole(ROLE_GRANTS, permission)
        || switch (permission) {
          case "VIEW DATABASE STATE" -> account.has("VIEW SERVER STATE");
          case "VIEW DATABASE PERFORMANCE STATE" ->
              account.has("VIEW SERVER PERFORMANCE STATE") || onDatabase("VIEW DATABASE STATE");
          case "VIEW DEFINITION" -> account.has("VIEW ANY DEFINITION");
          default -> false;
        };
  }

  private boolean said(boolean granted, String permission, List<Securable> levels) {
    for (int id : identities) {
      for (Securable level : levels) {
        if (Objects.equals(principals.state(id, level, permission), granted)
            || Objects.equals(principals.state(id, level, "CONTROL"), granted)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean comesWithRole(Map<String, Set<String>> roles, String permission) {
    return fixedRoles.stream()
        .anyMatch(role -> roles.getOrDefault(role, Set.of()).contains(permission));
  }
}
