package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Dcl.AlterLogin;
import io.tailrace.simulator.syntax.Dcl.AlterRole;
import io.tailrace.simulator.syntax.Dcl.CreateLogin;
import io.tailrace.simulator.syntax.Dcl.CreateRole;
import io.tailrace.simulator.syntax.Dcl.CreateUser;
import io.tailrace.simulator.syntax.Dcl.DropPrincipal;
import io.tailrace.simulator.syntax.Dcl.Permission;
import io.tailrace.simulator.syntax.Dcl.PrincipalKind;
import io.tailrace.simulator.syntax.Dcl.SecurableKind;
import io.tailrace.simulator.syntax.Dcl.SetPermissions;
import io.tailrace.simulator.syntax.Dcl.Verb;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses the statements about principals and permissions. */
final class DclParser {
  private final Tokens tokens;

  DclParser(Tokens tokens) {
    this.tokens = tokens;
  }

  Dcl create() {
    if (tokens.accept("LOGIN")) {
      String name = tokens.identifier();
      Map<String, String> options = options();
      String password = options.get("PASSWORD");
      if (password == null) {
        throw tokens.notImplemented("logins without a password");
      }
      return new CreateLogin(name, password, options.get("DEFAULT_DATABASE"));
    }
    if (tokens.accept("USER")) {
      String name = tokens.identifier();
      String login = tokens.accept("WITHOUT", "LOGIN") ? null : name;
      if (tokens.acceptAny("FOR", "FROM")) {
        tokens.expect("LOGIN");
        login = tokens.identifier();
      }
      Map<String, String> options = options();
      if (options.containsKey("PASSWORD")) {
        throw tokens.notImplemented("contained users");
      }
      return new CreateUser(name, login, options.get("DEFAULT_SCHEMA"));
    }
    if (tokens.accept("ROLE")) {
      var create = new CreateRole(tokens.identifier());
      if (tokens.accept("AUTHORIZATION")) {
        tokens.identifier();
      }
      return create;
    }
    throw unknown("CREATE");
  }

  Dcl alter() {
    if (tokens.accept("LOGIN")) {
      String name = tokens.identifier();
      return tokens.at("WITH")
          ? new AlterLogin(name, options().get("PASSWORD"), null)
          : new AlterLogin(name, null, oneOf("ENABLE", "DISABLE"));
    }
    boolean serverRole = tokens.accept("SERVER", "ROLE");
    if (!serverRole && !tokens.accept("ROLE")) {
      throw unknown("ALTER");
    }
    String role = tokens.identifier();
    boolean add = oneOf("ADD", "DROP");
    tokens.expect("MEMBER");
    return new AlterRole(serverRole, role, tokens.identifier(), add);
  }

  Dcl drop() {
    for (PrincipalKind kind : PrincipalKind.values()) {
      if (tokens.accept(kind.name())) {
        boolean ifExists = kind != PrincipalKind.LOGIN && tokens.accept("IF", "EXISTS");
        return new DropPrincipal(kind, tokens.identifier(), ifExists);
      }
    }
    throw unknown("DROP");
  }

  Dcl permissions(Verb verb) {
    List<Permission> permissions = tokens.commaList(this::permission);
    SecurableKind kind = SecurableKind.DATABASE;
    Name securable = null;
    if (tokens.accept("ON")) {
      if (tokens.accept("SCHEMA", "::")) {
        kind = SecurableKind.SCHEMA;
      } else if (!tokens.accept("DATABASE", "::")) {
        tokens.accept("OBJECT", "::");
        kind = SecurableKind.OBJECT;
      }
      securable = tokens.name();
      List<String> columns = tokens.optionalColumns();
      if (!columns.isEmpty()) {
        permissions =
            permissions.stream().map(each -> new Permission(each.name(), columns)).toList();
      }
    }
    if (verb != Verb.REVOKE || !tokens.accept("FROM")) {
      tokens.expect("TO");
    }
    List<String> principals =
        tokens.commaList(() -> tokens.accept("PUBLIC") ? "public" : tokens.identifier());
    if (tokens.at("WITH", "GRANT")) {
      throw tokens.notImplemented("WITH GRANT OPTION");
    }
    tokens.accept("CASCADE");
    return new SetPermissions(verb, permissions, kind, securable, principals);
  }

  private Permission permission() {
    StringBuilder name = new StringBuilder(tokens.accept("EXEC") ? "EXECUTE" : tokens.word());
    while (!tokens.peek().key().matches("ON|TO|FROM|[(,]")) {
      name.append(' ').append(tokens.word());
    }
    return new Permission(name.toString(), tokens.optionalColumns());
  }

  private Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    if (tokens.accept("WITH")) {
      do {
        String option = tokens.word();
        tokens.expect("=");
        options.put(option, tokens.next().text());
      } while (tokens.accept(","));
    }
    return options;
  }

  private boolean oneOf(String yes, String no) {
    if (tokens.accept(yes)) {
      return true;
    }
    tokens.expect(no);
    return false;
  }

  private SyntaxError unknown(String verb) {
    return tokens.notImplemented(verb + " " + tokens.word());
  }
}
