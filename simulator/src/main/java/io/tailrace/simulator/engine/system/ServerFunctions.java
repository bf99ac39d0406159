package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Variant;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The functions that give properties of the server, a database or a collation. */
public final class ServerFunctions {
  public static final String SERVER_NAME = "localhost";

  private ServerFunctions() {}

  static Map<String, SystemFunction> functions() {
    return Map.of(
        "SERVERPROPERTY",
        SystemFunction.strict(
            SqlType.SQL_VARIANT,
            "@property sysname",
            (caller, values) -> variant(ofServer(caller.server(), key(values[0])))),
        "DATABASEPROPERTYEX",
        SystemFunction.strict(
            SqlType.SQL_VARIANT,
            "@database sysname, @property sysname",
            (caller, values) ->
                caller
                    .server()
                    .find((String) values[0])
                    .map(catalog -> variant(ofDatabase(catalog, key(values[1]))))
                    .orElse(null)),
        "MIN_ACTIVE_ROWVERSION",
        new SystemFunction(
            SqlType.binary(8),
            "",
            (caller, values) ->
                ByteBuffer.allocate(8).putLong(caller.database().minActiveRowVersion()).array()),
        "COLLATIONPROPERTY",
        SystemFunction.strict(
            SqlType.SQL_VARIANT,
            "@collation sysname, @property sysname",
            (caller, values) -> variant(ofCollation((String) values[0], key(values[1])))));
  }

  /** An unknown property is NULL, as on a real server. */
  private static @Nullable Object ofServer(Server server, String property) {
    return switch (property) {
      case "productversion" -> Versions.product(server);
      case "productmajorversion" -> String.valueOf(server.options().majorVersion());
      case "productminorversion" -> "0";
      case "productlevel" -> server.version() == 2016 ? "SP3" : "RTM";
      case "edition" -> "Developer Edition (64-bit)";
      case "engineedition" -> server.options().has(Variation.AZURE_SQL_DATABASE) ? 5 : 3;
      case "collation" -> Collation.DEFAULT.name();
      case "servername", "machinename" -> SERVER_NAME;
      case "isclustered", "ishadrenabled", "issingleuser", "isintegratedsecurityonly" -> 0;
      default -> null;
    };
  }

  private static @Nullable Object ofDatabase(Catalog catalog, String property) {
    return switch (property) {
      case "collation" -> catalog.collation().name();
      case "lcid" -> catalog.collation().localeId();
      case "status" -> catalog.option("STATE", "ONLINE");
      case "recovery" -> catalog.option("RECOVERY", "FULL");
      case "useraccess" -> catalog.option("USER_ACCESS", "MULTI_USER");
      case "updateability" -> catalog.database().readOnly() ? "READ_ONLY" : "READ_WRITE";
      case "ischangetrackingenabled" -> catalog.tracking().isPresent() ? 1 : 0;
      case "ispublished", "ismergepublished", "issubscribed", "isinstandby" -> 0;
      default -> null;
    };
  }

  private static @Nullable Object ofCollation(String name, String property) {
    Collation collation;
    try {
      collation = Collation.named(name);
    } catch (SqlError unknown) {
      return null;
    }
    return switch (property) {
      case "codepage" -> collation.codePage();
      case "lcid" -> collation.localeId();
      case "version" -> collation.version();
      case "comparisonstyle" ->
          collation.isBinary()
              ? 0
              : 0x30000
                  + (collation.isCaseSensitive() ? 0 : 1)
                  + (collation.isAccentSensitive() ? 0 : 2);
      default -> null;
    };
  }

  static String key(@Nullable Object property) {
    return String.valueOf(property).strip().toLowerCase(Locale.ROOT);
  }

  private static @Nullable Variant variant(@Nullable Object value) {
    return value == null
        ? null
        : new Variant(value instanceof Integer ? SqlType.INT : SqlType.SYSNAME, value);
  }
}
