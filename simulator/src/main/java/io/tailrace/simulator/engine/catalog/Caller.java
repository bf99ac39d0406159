package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.engine.security.Account;
import io.tailrace.simulator.engine.security.Rights;
import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A login at work in one database, which need not be its session's current one. */
public record Caller(Server server, Catalog catalog, Account account, Rights rights, Work work) {
  /** Throws if the login cannot enter the database. */
  public static Caller enter(Server server, Catalog catalog, Account account, Work work) {
    if (catalog.isOffline()) {
      throw new SqlError(
          942, 14, 4, "Database '" + catalog.name() + "' cannot be opened because it is offline.");
    }
    Rights rights =
        catalog
            .rights(account)
            .orElseThrow(
                () ->
                    new SqlError(
                        916,
                        14,
                        2,
                        ("The server principal \"%s\" is not able to access the database \"%s\""
                                + " under the current security context.")
                            .formatted(account.name(), catalog.name())));
    return new Caller(server, catalog, account, rights, work);
  }

  public Database database() {
    return catalog.database();
  }

  public Caller in(Catalog other) {
    return other == catalog ? this : enter(server, other, account, work);
  }

  /** The caller in the database that a name points to, if that database exists. */
  public Optional<Caller> at(Name name) {
    String database = name.database();
    return database == null ? Optional.of(this) : server.find(database).map(this::in);
  }

  /** A table of this database, whatever the caller may do with it. */
  public Optional<Table> table(Name name) {
    String schema = name.schema();
    Table table =
        database().table(schema == null ? rights.user().defaultSchema() : schema, name.object());
    return Optional.ofNullable(
        table == null && schema == null ? database().table("dbo", name.object()) : table);
  }

  /** The tables and views that the catalog shows to this caller. */
  public List<Table> visibleTables() {
    return database().tables().stream().filter(rights::sees).toList();
  }

  /** Whether two names are the same under the database's collation. */
  public boolean sameName(@Nullable String left, String right) {
    return left != null && catalog.collation().equal(left, right);
  }

  public SqlError denied(String permission, String schema, String object) {
    return new SqlError(
        229,
        14,
        5,
        "The %s permission was denied on the object '%s', database '%s', schema '%s'."
            .formatted(permission, object, catalog.name(), schema));
  }

  public void requireOnDatabase(String permission) {
    if (!rights.onDatabase(permission)) {
      throw new SqlError(
          262, 14, 1, permission + " permission denied in database '" + catalog.name() + "'.");
    }
  }

  public void requireWritable() {
    if (database().readOnly()) {
      throw new SqlError(
          3906,
          "Failed to update database \""
              + catalog.name()
              + "\" because the database is read-only.");
    }
  }

  public static SqlError notPermitted() {
    return new SqlError(15247, "User does not have permission to perform this action.");
  }
}
