package io.tailrace.simulator.storage;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** All databases of one server. */
public final class Storage {
  private final Clock clock;
  private final Set<Variation> variations;
  private final Locks locks = new Locks();
  private final Versions versions = new Versions();
  private final List<Database> databases = new CopyOnWriteArrayList<>();
  private volatile long maxTextReplicationBytes = 65_536;

  public Storage(Clock clock, Set<Variation> variations) {
    this.clock = clock;
    this.variations = variations;
  }

  /** The databases in order of their ids. */
  public List<Database> databases() {
    return databases.stream().sorted(Comparator.comparingInt(Database::id)).toList();
  }

  public @Nullable Database database(String name) {
    for (Database database : databases) {
      if (database.name().equalsIgnoreCase(name)) {
        return database;
      }
    }
    return null;
  }

  /** Creates a database with the lowest free id, counting from 1, and the schema {@code dbo}. */
  public synchronized Database createDatabase(String name, Collation collation) {
    if (database(name) != null) {
      throw new SqlError(
          1801, "Database '" + name + "' already exists. Choose a different database name.");
    }
    Database database = new Database(freeId(), name, collation);
    databases.add(database);
    return database;
  }

  public synchronized void dropDatabase(Database database) {
    databases.remove(database);
  }

  /** Copies what is committed, with the log that capture has not read. The copy is not listed. */
  public Database backup(Database database) {
    long snapshot;
    Database copy;
    synchronized (versions) {
      snapshot = versions.openSnapshot();
      copy = database.withoutTables(database.id(), database.name());
    }
    try {
      copy.copyTables(database, snapshot);
      return copy;
    } finally {
      versions.closeSnapshot(snapshot);
    }
  }

  /** Lists a copy of the backup under the name, in place of any database that has that name. */
  public synchronized Database restore(Database backup, String name) {
    Database replaced = database(name);
    Database restored = backup.withoutTables(replaced == null ? freeId() : replaced.id(), name);
    restored.copyTables(backup, 0);
    if (replaced == null) {
      databases.add(restored);
    } else {
      databases.set(databases.indexOf(replaced), restored);
    }
    return restored;
  }

  /** The option {@code max text repl size}; -1 is no limit. */
  public long maxTextReplicationBytes() {
    return maxTextReplicationBytes;
  }

  public void setMaxTextReplicationBytes(long bytes) {
    maxTextReplicationBytes = bytes;
  }

  public Client newClient(int sessionId) {
    return new Client(this, sessionId);
  }

  public Clock clock() {
    return clock;
  }

  Set<Variation> variations() {
    return variations;
  }

  Locks locks() {
    return locks;
  }

  Versions versions() {
    return versions;
  }

  private int freeId() {
    int id = 1;
    for (Database database : databases()) {
      if (database.id() == id) {
        id++;
      }
    }
    return id;
  }
}
