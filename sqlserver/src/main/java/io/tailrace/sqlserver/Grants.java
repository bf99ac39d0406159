package io.tailrace.sqlserver;

import org.jspecify.annotations.Nullable;

/** The grants that errors ask a DBA for. */
final class Grants {
  /** The user of every sysadmin and of the database's owner. It sees all, and takes no grant. */
  static final String OWNER = "dbo";

  /** Stands in for logins that have no user, so a grant to it would reach all of them. */
  private static final String GUEST = "guest";

  static final String VIEW_TRACKING = "VIEW CHANGE TRACKING";

  private Grants() {}

  static String viewTracking(String object, @Nullable String user) {
    return grant(VIEW_TRACKING + " ON " + object, user);
  }

  /**
   * The statement for one object.
   *
   * @param object already quoted
   */
  static String select(String object, @Nullable String user) {
    return grant("SELECT ON " + object, user);
  }

  static String grant(String permission, @Nullable String user) {
    String principal =
        user == null || user.equals(OWNER) || user.equals(GUEST)
            ? "<a user for this login>"
            : SqlBatch.name(user);
    return Sqlcmd.safe("GRANT %s TO %s;".formatted(permission, principal));
  }
}
