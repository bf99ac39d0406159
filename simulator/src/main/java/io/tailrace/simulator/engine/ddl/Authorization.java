package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.security.Account;
import io.tailrace.simulator.engine.security.Accounts;
import io.tailrace.simulator.engine.security.Principals;
import io.tailrace.simulator.engine.security.Securable;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Dcl;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Runs the statements about logins, users, roles and permissions. */
public record Authorization(Caller caller) {
  private static final Set<String> OF_SERVER =
      Set.of(
          "VIEW SERVER STATE",
          "VIEW SERVER PERFORMANCE STATE",
          "VIEW ANY DATABASE",
          "VIEW ANY DEFINITION",
          "CONNECT SQL");
  private static final Set<String> OF_OBJECTS =
      Set.of(
          "SELECT",
          "INSERT",
          "UPDATE",
          "DELETE",
          "REFERENCES",
          "ALTER",
          "CONTROL",
          "EXECUTE",
          "VIEW DEFINITION",
          "UNMASK");
  private static final Set<String> OF_DATABASE =
      Set.of(
          "CONNECT",
          "ALTER ANY MASK",
          "ALTER ANY SECURITY POLICY",
          "VIEW DATABASE STATE",
          "VIEW DATABASE PERFORMANCE STATE",
          "CREATE TABLE",
          "CREATE VIEW",
          "CREATE SCHEMA",
          "CREATE TYPE",
          "BACKUP DATABASE");

  public static boolean isServerPermission(String name) {
    return OF_SERVER.contains(name);
  }

  public static boolean isDatabasePermission(String name, int serverVersion) {
    return OF_OBJECTS.contains(name)
        || (OF_DATABASE.contains(name) && (serverVersion >= 2022 || !name.contains("PERFORMANCE")));
  }

  /** Whether it can be granted on a schema, a table or a column. */
  public static boolean isObjectPermission(String name, int serverVersion) {
    return name.equals("VIEW CHANGE TRACKING")
        || (OF_OBJECTS.contains(name) && (serverVersion >= 2022 || !name.equals("UNMASK")));
  }

  public void run(Dcl statement) {
    if (statement instanceof Dcl.CreateLogin create) {
      accounts()
          .create(
              create.name(),
              create.password(),
              Objects.requireNonNullElse(create.defaultDatabase(), "master"));
    } else if (statement instanceof Dcl.AlterLogin alter) {
      Account account = accounts().require(alter.name());
      accounts()
          .put(
              account.withAccess(
                  Objects.requireNonNullElse(alter.password(), account.password()),
                  Objects.requireNonNullElse(alter.enabled(), account.enabled())));
    } else if (statement instanceof Dcl.CreateUser create) {
      createUser(create);
    } else if (statement instanceof Dcl.CreateRole create) {
      change(principals -> principals.createRole(create.name()));
    } else if (statement instanceof Dcl.AlterRole alter) {
      alterRole(alter);
    } else if (statement instanceof Dcl.DropPrincipal drop) {
      drop(drop);
    } else if (statement instanceof Dcl.SetPermissions set) {
      for (Dcl.Permission permission : set.permissions()) {
        set.principals().forEach(principal -> set(set, permission, principal));
      }
    }
  }

  private void createUser(Dcl.CreateUser create) {
    String login = create.login();
    if (login != null && caller.server().accounts().find(login).isEmpty()) {
      throw new SqlError(
          15007, "'" + login + "' is not a valid login or you do not have permission.");
    }
    change(
        principals ->
            principals.createUser(
                create.name(), login, Objects.requireNonNullElse(create.defaultSchema(), "dbo")));
  }

  private void alterRole(Dcl.AlterRole alter) {
    if (!alter.serverRole()) {
      change(principals -> principals.setMember(alter.role(), alter.member(), alter.add()));
    } else if (alter.role().equalsIgnoreCase("sysadmin")) {
      accounts().put(ordinary(alter.member()).withSysadmin(alter.add()));
    } else {
      throw SqlError.notImplemented("the server role " + alter.role());
    }
  }

  private void drop(Dcl.DropPrincipal drop) {
    if (drop.kind() == Dcl.PrincipalKind.LOGIN) {
      accounts().drop(ordinary(drop.name()).name());
    } else if (!drop.ifExists() || caller.catalog().principals().find(drop.name()).isPresent()) {
      change(principals -> principals.drop(principals.require(drop.name())));
    }
  }

  private void set(Dcl.SetPermissions statement, Dcl.Permission permission, String principal) {
    String name = permission.name();
    Name target = statement.securable();
    if (isServerPermission(name)) {
      if (caller.database().id() != 1) {
        throw new SqlError(
            4621,
            "Permissions at the server scope can only be granted when the current database is master");
      }
      accounts().put(ordinary(principal).withPermission(name, statement.verb() == Dcl.Verb.GRANT));
      return;
    }
    boolean onDatabase = target == null || statement.kind() == Dcl.SecurableKind.DATABASE;
    if (onDatabase
        ? !isDatabasePermission(name, caller.server().version())
        : !isObjectPermission(name, caller.server().version())) {
      throw SqlError.notImplemented("the permission " + name + " at this version and level");
    }
    List<Securable> securables =
        target == null || onDatabase
            ? List.of(Securable.DATABASE)
            : securables(statement.kind(), target, permission.columns());
    change(
        principals ->
            securables.forEach(
                securable -> principals.set(statement.verb(), name, securable, principal)));
  }

  private List<Securable> securables(Dcl.SecurableKind kind, Name name, List<String> columns) {
    if (kind == Dcl.SecurableKind.SCHEMA) {
      Schema schema = caller.database().schema(name.object());
      if (schema == null) {
        throw Principals.notFound("schema", name.object());
      }
      return List.of(Securable.schema(schema.id()));
    }
    Table table =
        caller.table(name).orElseThrow(() -> Principals.notFound("object", name.object()));
    if (columns.isEmpty()) {
      return List.of(Securable.object(table.objectId()));
    }
    List<Securable> securables = new ArrayList<>();
    for (String columnName : columns) {
      Column column = table.definition().column(columnName, caller.catalog().collation());
      if (column == null) {
        throw new SqlError(4615, "Invalid column name '" + columnName + "'.");
      }
      securables.add(Securable.column(table.objectId(), column.id()));
    }
    return securables;
  }

  private Account ordinary(String login) {
    if (login.equalsIgnoreCase(Accounts.ADMINISTRATOR)) {
      throw new SqlError(15405, "Cannot use the special principal 'sa'.");
    }
    return accounts().require(login);
  }

  private Accounts accounts() {
    if (!caller.account().sysadmin()) {
      throw Caller.notPermitted();
    }
    return caller.server().accounts();
  }

  private void change(Consumer<Principals> change) {
    if (!caller.rights().isOwner() && !caller.rights().isMember("db_securityadmin")) {
      throw Caller.notPermitted();
    }
    caller.requireWritable();
    caller.work().atomically(transaction -> caller.catalog().changePrincipals(transaction, change));
  }
}
