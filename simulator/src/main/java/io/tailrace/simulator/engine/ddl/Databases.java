package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.capture.Capture;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.security.Principals;
import io.tailrace.simulator.engine.security.Rights;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.syntax.Ddl;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the statements about whole databases. None of them can be part of a transaction. */
public record Databases(Caller caller, Capture capture, Occupants occupants) {
  /** Options that the catalog shows, and that change nothing else in memory. */
  private static final Set<String> RECORDED =
      Set.of(
          "RECOVERY",
          "DELAYED_DURABILITY",
          "COMPATIBILITY_LEVEL",
          "AUTO_CLOSE",
          "AUTO_SHRINK",
          "AUTO_CREATE_STATISTICS",
          "AUTO_UPDATE_STATISTICS",
          "PAGE_VERIFY",
          "QUERY_STORE");

  public void create(Ddl.CreateDatabase statement) {
    requireAllowed("CREATE DATABASE", caller.account().sysadmin());
    String collation = statement.collation();
    caller
        .server()
        .create(
            statement.name(), collation == null ? Collation.DEFAULT : Collation.named(collation));
  }

  public void drop(Ddl.Drop statement) {
    for (Name name : statement.names()) {
      Optional<Catalog> found = caller.server().find(name.object());
      if (found.isPresent()) {
        drop(found.get());
      } else if (!statement.ifExists()) {
        throw Definitions.cannotDrop("database", name.object());
      }
    }
  }

  private void drop(Catalog catalog) {
    requireAllowed("DROP DATABASE", owns(catalog));
    if (catalog.isSystem()) {
      throw new SqlError(
          3708,
          "Cannot drop the database '" + catalog.name() + "' because it is a system database.");
    }
    if (catalog == caller.catalog() || !occupants.haveLeft(catalog)) {
      throw new SqlError(
          3702,
          16,
          4,
          "Cannot drop database \"" + catalog.name() + "\" because it is currently in use.");
    }
    caller.server().drop(catalog);
    capture.databaseDropped(catalog);
  }

  public void setTracking(Ddl.SetDatabaseTracking statement) {
    Catalog catalog = alterable(statement.name());
    caller.in(catalog).requireWritable();
    Tracking.setForDatabase(catalog, statement);
  }

  private Catalog alterable(@Nullable String name) {
    Catalog catalog = name == null ? caller.catalog() : caller.server().require(name);
    requireAllowed("ALTER DATABASE", owns(catalog));
    return catalog;
  }

  public void alter(Ddl.AlterDatabase statement) {
    Catalog catalog = alterable(statement.name());
    boolean evicts = statement.settings().containsKey("ROLLBACK");
    if (statement.settings().containsKey("OFFLINE") && !evicts && !occupants.haveLeft(catalog)) {
      throw new SqlError(
          5061,
          "ALTER DATABASE failed because a lock could not be placed on database '%s'. Try again later."
              .formatted(catalog.name()));
    }
    Database database = catalog.database();
    statement
        .settings()
        .forEach(
            (option, value) -> {
              switch (option) {
                case "ALLOW_SNAPSHOT_ISOLATION" -> database.setSnapshotAllowed(value.equals("ON"));
                case "READ_COMMITTED_SNAPSHOT" ->
                    database.setReadCommittedSnapshot(value.equals("ON"));
                case "READ_ONLY", "READ_WRITE" -> database.setReadOnly(option.equals("READ_ONLY"));
                case "SINGLE_USER", "RESTRICTED_USER", "MULTI_USER" ->
                    catalog.setOption("USER_ACCESS", option);
                case "ONLINE", "OFFLINE" -> catalog.setOption("STATE", option);
                case "ROLLBACK" -> {}
                default -> {
                  if (!RECORDED.contains(option)) {
                    throw SqlError.notImplemented("the database option " + option);
                  }
                  catalog.setOption(option, value);
                }
              }
            });
    // Last, so that a client which connects again at once meets the new settings.
    if (evicts) {
      occupants.evict(catalog);
    }
  }

  public void createGroup(Ddl.CreateAvailabilityGroup statement) {
    requireAllowed("CREATE AVAILABILITY GROUP", caller.account().sysadmin());
    Catalog catalog = caller.server().require(statement.database());
    catalog.setRecovery(catalog.recovery().joining(statement.name()));
  }

  /** The next replica has the same log. The jobs stay behind in the old one's msdb. */
  public void failOver(String group) {
    requireAllowed("ALTER AVAILABILITY GROUP", caller.account().sysadmin());
    Catalog catalog =
        caller.server().catalogs().stream()
            .filter(each -> group.equalsIgnoreCase(each.recovery().group()))
            .findAny()
            .orElseThrow(() -> Principals.notFound("availability group", group));
    capture.dropJobs(catalog);
    catalog.setRecovery(catalog.recovery().onNextReplica());
    occupants.evict(catalog);
  }

  public void backUp(String database, String file) {
    Caller inside = caller.in(caller.server().require(database));
    requireAllowed("BACKUP DATABASE", inside.rights().onDatabase("BACKUP DATABASE"));
    caller
        .work()
        .atomically(
            transaction -> {
              capture.holdOff(inside);
              caller.server().backUp(inside.catalog(), file);
            });
  }

  public void restore(String database, String file, Set<String> options) {
    requireAllowed("RESTORE DATABASE", caller.account().sysadmin());
    Catalog backup = caller.server().backup(file);
    Catalog replaced = caller.server().find(database).orElse(null);
    if (replaced == caller.catalog()) {
      throw new SqlError(
          3102,
          "RESTORE cannot process database '%s' because it is in use by this session. It is recommended that the master database be used when performing this operation."
              .formatted(database));
    }
    if (replaced != null) {
      if (!options.contains("REPLACE")
          && !replaced.recovery().family().equals(backup.recovery().family())) {
        throw new SqlError(
            3154,
            "The backup set holds a backup of a database other than the existing '"
                + database
                + "' database.");
      }
      if (!occupants.haveLeft(replaced)) {
        throw new SqlError(
            3101, "Exclusive access could not be obtained because the database is in use.");
      }
    }
    Caller inside = caller.in(caller.server().restore(backup, database));
    if (!inside.catalog().cdcEnabled()
        || !(options.contains("KEEP_CDC") || backup.name().equalsIgnoreCase(database))) {
      caller.work().atomically(transaction -> capture.remove(inside));
    }
  }

  private boolean owns(Catalog catalog) {
    return catalog.rights(caller.account()).filter(Rights::isOwner).isPresent();
  }

  private void requireAllowed(String statement, boolean permitted) {
    if (!permitted) {
      throw new SqlError(
          262,
          14,
          1,
          statement + " permission denied in database '" + caller.catalog().name() + "'.");
    }
    if (caller.work().inTransaction()) {
      throw new SqlError(
          226, 16, 6, statement + " statement not allowed within multi-statement transaction.");
    }
  }
}
