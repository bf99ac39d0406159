package io.tailrace.simulator.engine.security;

import io.tailrace.simulator.value.SqlError;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/** The logins of a server. */
public final class Accounts {
  public static final String ADMINISTRATOR = "sa";

  private final Map<String, Account> accounts =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);

  public Accounts(String administratorPassword) {
    create(ADMINISTRATOR, administratorPassword, "master");
    put(require(ADMINISTRATOR).withSysadmin(true));
  }

  public Account authenticate(String name, String password) {
    Account account = accounts.get(name);
    if (account == null || !account.password().equals(password)) {
      throw new SqlError(18456, 14, 1, "Login failed for user '" + name + "'.");
    }
    if (!account.enabled()) {
      throw new SqlError(
          18470, 14, 1, "Login failed for user '" + name + "'. Reason: The account is disabled.");
    }
    return account;
  }

  public void create(String name, String password, String defaultDatabase) {
    // Every login has this one through the server role public.
    Set<String> permissions = Set.of("VIEW ANY DATABASE");
    var account = new Account(name, password, true, defaultDatabase, false, permissions);
    if (accounts.putIfAbsent(name, account) != null) {
      throw new SqlError(15025, "The server principal '" + name + "' already exists.");
    }
  }

  public Optional<Account> find(String name) {
    return Optional.ofNullable(accounts.get(name));
  }

  public Account require(String name) {
    return find(name).orElseThrow(() -> Principals.notFound("login", name));
  }

  public Collection<Account> all() {
    return List.copyOf(accounts.values());
  }

  public void put(Account account) {
    accounts.put(account.name(), account);
  }

  public void drop(String name) {
    accounts.remove(require(name).name());
  }
}
