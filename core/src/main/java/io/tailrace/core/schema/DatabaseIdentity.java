package io.tailrace.core.schema;

/** What a restore changes in a database, where the login may see it. */
public record DatabaseIdentity(String databaseGuid, String recoveryForkGuid) {}
