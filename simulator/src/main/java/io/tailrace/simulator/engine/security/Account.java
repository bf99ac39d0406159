package io.tailrace.simulator.engine.security;

import java.util.HashSet;
import java.util.Set;

/** A login of the server, with the server permissions that it has been granted. */
public record Account(
    String name,
    String password,
    boolean enabled,
    String defaultDatabase,
    boolean sysadmin,
    Set<String> permissions) {

  public Account withAccess(String newPassword, boolean isEnabled) {
    return new Account(name, newPassword, isEnabled, defaultDatabase, sysadmin, permissions);
  }

  public Account withSysadmin(boolean member) {
    return new Account(name, password, enabled, defaultDatabase, member, permissions);
  }

  public Account withPermission(String permission, boolean granted) {
    Set<String> changed = new HashSet<>(permissions);
    if (granted) {
      changed.add(permission);
    } else {
      changed.remove(permission);
    }
    return new Account(name, password, enabled, defaultDatabase, sysadmin, Set.copyOf(changed));
  }

  public boolean has(String permission) {
    return sysadmin
        || permissions.contains(permission)
        || (permission.equals("VIEW SERVER PERFORMANCE STATE") && has("VIEW SERVER STATE"));
  }

  @Override
  public String toString() {
    return name;
  }
}
