package io.tailrace.sqlserver;

import io.tailrace.core.model.ConnectionSpec;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.security.auth.login.LoginException;
import org.ietf.jgss.GSSException;

/**
 * The ways to log in. The driver does the work of each; they differ here in defaults and advice.
 */
enum Login {
  PASSWORD("Check connection.user and connection.password."),
  ACCESS_TOKEN(
      "Get a new access token for https://database.windows.net/, as they expire within hours, and"
          + " check that its identity has a user in the database."),
  ENTRA(
      "Check the Entra identity and its secret or certificate, and that it has a user in the"
          + " database (CREATE USER ... FROM EXTERNAL PROVIDER)."),
  KERBEROS(
      "Get a ticket with kinit, or set connection.user to NAME@REALM and connection.password. Check"
          + " krb5.conf, and name the server in full or set serverSpn."),
  WINDOWS(
      "Check that the Windows account has a login, and that mssql-jdbc_auth is on the PATH. Without"
          + " that library, set authenticationScheme=JavaKerberos.");

  private static final Pattern DRIVER_REFUSALS =
      Pattern.compile(
          "(?i)Failed to authenticate|not configured for integrated|managed ?identity|AzureCredential"
              + "|AccessToken|\"Authentication|NTLM");

  final String advice;

  Login(String advice) {
    this.advice = advice;
  }

  static Login of(ConnectionSpec spec) {
    String scheme = spec.property("authenticationScheme").orElse("");
    if (spec.property("accessToken").isPresent()) {
      return ACCESS_TOKEN;
    } else if (spec.property("authentication").orElse("").matches("(?i)ActiveDirectory.*")) {
      return ENTRA;
    } else if (!Boolean.parseBoolean(spec.property("integratedSecurity").orElse(""))
        || scheme.equalsIgnoreCase("NTLM")) {
      return PASSWORD;
    }
    // The driver's own default needs a library that exists only for Windows.
    boolean onWindows = System.getProperty("os.name", "").startsWith("Windows");
    return scheme.equalsIgnoreCase("JavaKerberos") || (scheme.isEmpty() && !onWindows)
        ? KERBEROS
        : WINDOWS;
  }

  /** The driver's properties that this way needs, unless the pipeline sets them. */
  Map<String, String> defaults() {
    // Without a JAAS file, the driver must be told to use the ticket cache or the password.
    return this == KERBEROS
        ? Map.of(
            "authenticationScheme",
            "JavaKerberos",
            "useDefaultJaasConfig",
            String.valueOf(System.getProperty("java.security.auth.login.config") == null))
        : Map.of();
  }

  /** Whether the driver could get no credentials. Most such failures have no number. */
  static boolean failedInClient(SQLException error) {
    return (error.getErrorCode() == 0
            && DRIVER_REFUSALS.matcher(String.valueOf(error.getMessage())).find())
        || Stream.iterate((Throwable) error, Objects::nonNull, Throwable::getCause)
            .anyMatch(cause -> cause instanceof GSSException || cause instanceof LoginException);
  }
}
