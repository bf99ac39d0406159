package io.tailrace.sqlserver.connection;

import io.tailrace.sqlserver.connection.Pairs.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The keywords of ADO.NET and ODBC, put as the JDBC driver's address and properties. */
final class NativeKeywords {
  private static final Map<String, String> SAME_VALUE =
      Map.ofEntries(
          Map.entry("database", "databaseName"),
          Map.entry("initialcatalog", "databaseName"),
          Map.entry("user", "user"),
          Map.entry("userid", "user"),
          Map.entry("username", "user"),
          Map.entry("uid", "user"),
          Map.entry("password", "password"),
          Map.entry("pwd", "password"),
          Map.entry("app", "applicationName"),
          Map.entry("applicationname", "applicationName"),
          Map.entry("applicationintent", "applicationIntent"),
          Map.entry("timeout", "loginTimeout"),
          Map.entry("logintimeout", "loginTimeout"),
          Map.entry("connecttimeout", "loginTimeout"),
          Map.entry("connectiontimeout", "loginTimeout"),
          Map.entry("failoverpartner", "failoverPartner"),
          Map.entry("hostnameincertificate", "hostNameInCertificate"),
          Map.entry("servercertificate", "serverCertificate"),
          Map.entry("serverspn", "serverSpn"),
          Map.entry("packetsize", "packetSize"),
          Map.entry("ipaddresspreference", "iPAddressPreference"),
          Map.entry("wsid", "workstationID"),
          Map.entry("workstationid", "workstationID"));

  /** These tune the other driver, or its pool. */
  private static final Set<String> WITHOUT_EFFECT =
      Set.of(
          "driver",
          "provider",
          "description",
          "persistsecurityinfo",
          "multipleactiveresultsets",
          "marsconnection",
          "pooling",
          "minpoolsize",
          "maxpoolsize",
          "poolblockingperiod",
          "connectionlifetime",
          "loadbalancetimeout",
          "connectretrycount",
          "connectretryinterval",
          "commandtimeout",
          "keepalive",
          "keepaliveinterval",
          "enlist",
          "tdsversion",
          "clientcharset",
          "language",
          "currentlanguage",
          "networklibrary",
          "typesystemversion",
          "transparentnetworkipresolution");

  private final List<Pair> properties = new ArrayList<>();
  private String server = "";
  private String port = "";

  NativeKeywords(List<Pair> pairs) {
    for (int i = 0; i < pairs.size(); i++) {
      translate(squeezed(pairs.get(i).key()), pairs.get(i).value(), i + 1);
    }
  }

  List<Pair> properties() {
    return properties;
  }

  /** {@code tcp:host\instance,port} as {@code host\instance:port}. */
  String address() {
    if (server.isEmpty()) {
      throw new IllegalArgumentException("has no Server or Data Source");
    }
    if (server.matches("(?is)(np:|lpc:|\\(localdb\\)|\\\\\\\\).*")) {
      throw new IllegalArgumentException(
          "names a pipe, shared memory or LocalDB, and only TCP is supported");
    }
    String address =
        server
            .replaceFirst("(?i)^tcp:\\s*", "")
            .replaceFirst("(?i)^(\\.|\\(local\\))(?=$|[\\\\,])", "localhost")
            .replaceFirst("\\s*,\\s*", ":");
    return port.isEmpty() ? address : address + ":" + port;
  }

  private void translate(String keyword, String value, int number) {
    switch (keyword) {
      case "server", "datasource", "address", "addr", "networkaddress" -> server = value;
      case "port" -> port = value;
      case "encrypt" ->
          add("encrypt", value.equalsIgnoreCase("strict") ? "strict" : flag(value, "Encrypt"));
      case "trustservercertificate" ->
          add("trustServerCertificate", flag(value, "TrustServerCertificate"));
      case "multisubnetfailover" -> add("multiSubnetFailover", flag(value, "MultiSubnetFailover"));
      case "integratedsecurity", "trustedconnection" ->
          add("integratedSecurity", flag(value, "Integrated Security"));
      case "authentication" -> add("authentication", value.replace(" ", ""));
      case "dsn" ->
          throw new IllegalArgumentException(
              "names an ODBC data source, which Java cannot look up");
      default -> {
        String property = SAME_VALUE.get(keyword);
        if (property != null) {
          add(property, value);
        } else if (!WITHOUT_EFFECT.contains(keyword)) {
          // Not named, since it may be the tail of a password with a semicolon in it.
          throw new IllegalArgumentException(
              "has an unknown keyword in its setting number " + number);
        }
      }
    }
  }

  private void add(String property, String value) {
    properties.add(new Pair(property, value));
  }

  private static String flag(String value, String keyword) {
    return switch (squeezed(value)) {
      case "true", "yes", "1", "mandatory", "sspi" -> "true";
      case "false", "no", "0", "optional" -> "false";
      default -> throw new IllegalArgumentException("gives " + keyword + " neither true nor false");
    };
  }

  private static String squeezed(String keyword) {
    return keyword.replaceAll("[ _]", "").toLowerCase(Locale.ROOT);
  }
}
