package io.tailrace.simulator.engine.security;

import io.tailrace.simulator.syntax.Dcl;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The users, roles and grants of a database. Sessions read one without a lock, so a change is made
 * to a {@link #copy}, which then takes its place.
 */
public final class Principals {
  /** A user or a role. */
  public record Principal(
      int id, String name, boolean role, @Nullable String login, String defaultSchema) {
    public boolean fixedRole() {
      return id >= FIRST_FIXED_ROLE_ID;
    }
  }

  /** One member of one role. */
  public record Membership(int roleId, int memberId) {}

  private record Grant(int principalId, Securable securable, String permission) {}

  static final int PUBLIC_ID = 0;
  private static final int FIRST_FIXED_ROLE_ID = 16384;
  private static final int FIRST_USER_ID = 5;
  private static final List<String> FIXED_ROLES =
      List.of(
          "db_owner",
          "db_accessadmin",
          "db_securityadmin",
          "db_ddladmin",
          "",
          "db_backupoperator",
          "db_datareader",
          "db_datawriter",
          "db_denydatareader",
          "db_denydatawriter");

  private final Collation collation;
  private final Map<String, Principal> byName;
  private final Set<Membership> memberships = new LinkedHashSet<>();

  /** True for GRANT and false for DENY. */
  private final Map<Grant, Boolean> grants = new HashMap<>();

  private Principals(Collation collation) {
    this.collation = collation;
    this.byName = new TreeMap<>(collation::compare);
  }

  /** The principals of a new database. */
  public static Principals initial(Collation collation) {
    Principals principals = new Principals(collation);
    principals.add(new Principal(PUBLIC_ID, "public", true, null, "dbo"));
    principals.add(new Principal(1, "dbo", false, Accounts.ADMINISTRATOR, "dbo"));
    principals.add(new Principal(2, "guest", false, null, "guest"));
    for (int i = 0; i < FIXED_ROLES.size(); i++) {
      // The ids of the fixed roles have a gap.
      if (!FIXED_ROLES.get(i).isEmpty()) {
        principals.add(
            new Principal(FIRST_FIXED_ROLE_ID + i, FIXED_ROLES.get(i), true, null, "dbo"));
      }
    }
    principals.setMember("db_owner", "dbo", true);
    return principals;
  }

  public Principals copy() {
    Principals copy = new Principals(collation);
    copy.byName.putAll(byName);
    copy.memberships.addAll(memberships);
    copy.grants.putAll(grants);
    return copy;
  }

  public List<Principal> all() {
    return byName.values().stream().sorted(Comparator.comparingInt(Principal::id)).toList();
  }

  public List<Membership> memberships() {
    return List.copyOf(memberships);
  }

  public Optional<Principal> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  public Principal require(String name) {
    return find(name).orElseThrow(() -> notFound("user", name));
  }

  Optional<Principal> userOf(String login) {
    return byName.values().stream().filter(user -> login.equalsIgnoreCase(user.login())).findAny();
  }

  public void createUser(String name, @Nullable String login, String defaultSchema) {
    if (login != null && find(name).isEmpty() && userOf(login).isPresent()) {
      throw new SqlError(15063, "The login already has an account under a different user name.");
    }
    add(new Principal(nextId(), name, false, login, defaultSchema));
  }

  public void createRole(String name) {
    add(new Principal(nextId(), name, true, null, "dbo"));
  }

  public void drop(Principal principal) {
    if (principal.id() < FIRST_USER_ID || principal.fixedRole()) {
      throw new SqlError(15150, "Cannot drop the user or role '" + principal.name() + "'.");
    }
    if (memberships.stream().anyMatch(membership -> membership.roleId() == principal.id())) {
      throw new SqlError(15144, "The role has members. It must be empty before it can be dropped.");
    }
    byName.remove(principal.name());
    memberships.removeIf(membership -> membership.memberId() == principal.id());
    grants.keySet().removeIf(grant -> grant.principalId() == principal.id());
  }

  public void setMember(String role, String member, boolean isMember) {
    Principal group = find(role).filter(Principal::role).orElseThrow(() -> notFound("role", role));
    Membership membership = new Membership(group.id(), require(member).id());
    if (isMember) {
      memberships.add(membership);
    } else {
      memberships.remove(membership);
    }
  }

  /** A statement about a whole object replaces what was said about its columns. */
  public void set(Dcl.Verb verb, String permission, Securable securable, String principal) {
    Grant grant = new Grant(require(principal).id(), securable, permission);
    grants
        .keySet()
        .removeIf(
            other ->
                other.equals(grant)
                    || (other.principalId() == grant.principalId()
                        && other.permission().equals(permission)
                        && other.securable().columnId() != 0
                        && Securable.object(other.securable().id()).equals(securable)));
    if (verb != Dcl.Verb.REVOKE) {
      grants.put(grant, verb == Dcl.Verb.GRANT);
    }
  }

  /** Forgets the grants on something dropped, whose id may be given out again. */
  public void forget(Securable securable) {
    grants.keySet().removeIf(grant -> grant.securable().equals(securable));
  }

  /** The user, public, and every role that they belong to, directly or not. */
  Set<Integer> identities(Principal user) {
    Set<Integer> ids = new HashSet<>(List.of(user.id(), PUBLIC_ID));
    boolean grew = true;
    while (grew) {
      grew = false;
      for (Membership membership : memberships) {
        grew |= ids.contains(membership.memberId()) && ids.add(membership.roleId());
      }
    }
    return ids;
  }

  static List<String> fixedRoles(Set<Integer> ids) {
    return ids.stream()
        .filter(id -> id >= FIRST_FIXED_ROLE_ID)
        .map(id -> FIXED_ROLES.get(id - FIRST_FIXED_ROLE_ID))
        .toList();
  }

  /** True if granted, false if denied, and null if nothing was said. */
  @Nullable Boolean state(int principalId, Securable securable, String permission) {
    return grants.get(new Grant(principalId, securable, permission));
  }

  public static SqlError notFound(String kind, String name) {
    return new SqlError(
        15151,
        "Cannot find the %s '%s', because it does not exist or you do not have permission."
            .formatted(kind, name));
  }

  private void add(Principal principal) {
    if (byName.putIfAbsent(principal.name(), principal) != null) {
      throw new SqlError(
          15023,
          "User, group, or role '"
              + principal.name()
              + "' already exists in the current database.");
    }
  }

  private int nextId() {
    return byName.values().stream()
        .filter(principal -> !principal.fixedRole())
        .mapToInt(principal -> principal.id() + 1)
        .reduce(FIRST_USER_ID, Math::max);
  }
}
