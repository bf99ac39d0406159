package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.engine.ddl.Authorization;
import io.tailrace.simulator.engine.security.Principals;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Schema;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The functions that tell who the caller is and what it may do. */
final class SecurityFunctions {
  private SecurityFunctions() {}

  static Map<String, SystemFunction> functions() {
    Map<String, SystemFunction> functions = new HashMap<>();
    for (String name : List.of("SUSER_NAME", "SUSER_SNAME", "SYSTEM_USER", "ORIGINAL_LOGIN")) {
      functions.put(
          name,
          new SystemFunction(SqlType.SYSNAME, "", (caller, values) -> caller.account().name()));
    }
    for (String name : List.of("USER_NAME", "USER", "CURRENT_USER", "SESSION_USER")) {
      functions.put(
          name, new SystemFunction(SqlType.SYSNAME, "@id int = NULL", SecurityFunctions::userName));
    }
    for (String name : List.of("IS_MEMBER", "IS_ROLEMEMBER")) {
      functions.put(
          name, flag("@role sysname", (caller, values) -> isMember(caller, (String) values[0])));
    }
    for (String name : List.of("USER_ID", "DATABASE_PRINCIPAL_ID")) {
      functions.put(
          name, new SystemFunction(SqlType.INT, "@name sysname = NULL", SecurityFunctions::userId));
    }
    functions.put(
        "IS_SRVROLEMEMBER",
        flag(
            "@role sysname",
            (caller, values) -> {
              String role = ServerFunctions.key(values[0]);
              return role.equals("public")
                  || (role.equals("sysadmin") && caller.account().sysadmin());
            }));
    functions.put(
        "HAS_DBACCESS",
        flag(
            "@database sysname",
            (caller, values) ->
                caller
                    .server()
                    .find(String.valueOf(values[0]))
                    .map(catalog -> catalog.admits(caller.account()))
                    .orElse(null)));
    functions.put(
        "HAS_PERMS_BY_NAME",
        flag(
            "@securable nvarchar(776), @class nvarchar(60), @permission nvarchar(128), @part sysname = NULL, @partClass nvarchar(60) = NULL",
            SecurityFunctions::hasPermission));
    return functions;
  }

  /** A function that gives 1, 0 or NULL, from a body that gives a Boolean. */
  private static SystemFunction flag(String parameters, SystemFunction.Body body) {
    return new SystemFunction(
        SqlType.INT,
        parameters,
        (caller, values) ->
            body.apply(caller, values) instanceof Boolean yes
                ? Integer.valueOf(yes ? 1 : 0)
                : null);
  }

  private static @Nullable Object userName(Caller caller, @Nullable Object[] values) {
    Object id = values[0] == null ? caller.rights().user().id() : values[0];
    return caller.catalog().principals().all().stream()
        .filter(principal -> id.equals(principal.id()))
        .map(Principals.Principal::name)
        .findAny()
        .orElse(null);
  }

  private static @Nullable Object userId(Caller caller, @Nullable Object[] values) {
    String name = values[0] == null ? caller.rights().user().name() : (String) values[0];
    return caller.catalog().principals().find(name).map(Principals.Principal::id).orElse(null);
  }

  private static @Nullable Boolean isMember(Caller caller, @Nullable String role) {
    return (role == null || caller.catalog().principals().find(role).isEmpty())
        ? null
        : caller.rights().isMember(role);
  }

  private static @Nullable Boolean hasPermission(Caller caller, @Nullable Object[] values) {
    String permission = ServerFunctions.key(values[2]).toUpperCase(Locale.ROOT);
    String kind = values[1] == null ? "server" : ServerFunctions.key(values[1]);
    if (kind.equals("server")) {
      return Authorization.isServerPermission(permission) ? caller.account().has(permission) : null;
    }
    int version = caller.server().version();
    if (kind.equals("database")
        ? !Authorization.isDatabasePermission(permission, version)
        : !Authorization.isObjectPermission(permission, version)) {
      return null;
    }
    Name name =
        Name.parse(values[0] == null ? caller.catalog().name() : (String) values[0])
            .orElse(Name.of(""));
    return switch (kind) {
      case "database" ->
          (values[0] == null ? Optional.of(caller.catalog()) : caller.server().find(name.object()))
              .flatMap(catalog -> catalog.rights(caller.account()))
              .filter(rights -> rights.onDatabase(permission))
              .isPresent();
      case "schema" -> {
        Schema schema = caller.database().schema(name.object());
        yield schema != null && caller.rights().onSchema(permission, schema);
      }
      case "object" ->
          caller
              .at(name)
              .filter(inside -> onObject(inside, name, permission, (String) values[3]))
              .isPresent();
      default -> null;
    };
  }

  private static boolean onObject(
      Caller caller, Name name, String permission, @Nullable String columnName) {
    Table table = caller.table(name).orElse(null);
    if (table == null || columnName == null) {
      return table != null && caller.rights().onTable(permission, table);
    }
    Column column =
        table
            .definition()
            .column(String.join(".", Name.split(columnName)), caller.catalog().collation());
    return column != null && caller.rights().onColumn(permission, table, column.id());
  }
}
