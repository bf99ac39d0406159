package io.tailrace.sqlserver;

import io.tailrace.core.schema.DatabaseIdentity;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Optional;

/**
 * What an update needs to know of the server and the database.
 *
 * @param readOnly true on a readable secondary, which ignores locking hints
 * @param zone empty before SQL Server 2022, which tells only its present offset
 * @param identity empty if the login may not see it
 */
public record ServerInfo(
    String database,
    String user,
    String collation,
    boolean cdcEnabled,
    boolean snapshotIsolation,
    boolean readOnly,
    OffsetDateTime now,
    Optional<ZoneId> zone,
    Optional<DatabaseIdentity> identity,
    Platform platform) {

  public ServerInfo asReplica() {
    return new ServerInfo(
        database,
        user,
        collation,
        cdcEnabled,
        snapshotIsolation,
        true,
        now,
        zone,
        identity,
        platform);
  }

  /** Whether the zone has the offset that the server's clock has now. */
  public boolean agreesWith(ZoneId someZone) {
    return someZone.getRules().getOffset(now.toInstant()).equals(now.getOffset());
  }

  /** The zone that the server names, unless its clock contradicts Java's rules for that zone. */
  public Optional<ZoneId> trustedZone() {
    return zone.filter(this::agreesWith);
  }

  /** Whether the login owns the database, so that no grant could show it more. */
  public boolean seesEverything() {
    return user.equals(Grants.OWNER);
  }

  /** Whether names that differ only in case are different names. */
  public boolean caseSensitive() {
    return collation.contains("_CS") || collation.contains("_BIN");
  }
}
