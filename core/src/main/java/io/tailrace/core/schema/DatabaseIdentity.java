package io.tailrace.core.schema;

/** What a restore changes in a database, where the login may see it. */
public record DatabaseIdentity(String databaseGuid, String recoveryForkGuid) {

  /** The replicas of an availability group share their fork, but each has a GUID of its own. */
  public boolean hasLogOf(DatabaseIdentity other) {
    return recoveryForkGuid.equals(other.recoveryForkGuid);
  }
}
