package io.tailrace.sqlserver;

import io.tailrace.core.model.ConnectionSpec;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What the driver is told beside the URL. */
final class DriverProperties {
  private static final Pattern AZURE =
      Pattern.compile("(?i).+\\.database\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)");

  private DriverProperties() {}

  /** Each default gives way to the same property in the URL or the pipeline, in any letter case. */
  static Properties of(ConnectionSpec spec, Function<String, List<InetAddress>> addresses) {
    String host =
        spec.property("serverName")
            .orElse(spec.address())
            .replaceFirst("(\\\\[^:]*)?(:\\d+)?$", "");
    Properties properties = new Properties();
    properties.setProperty("applicationName", "tailrace");
    // The largest that works under TLS.
    properties.setProperty("packetSize", "16384");
    // A serverless database takes up to a minute to wake.
    properties.setProperty("loginTimeout", AZURE.matcher(host).matches() ? "60" : "30");
    properties.setProperty("socketTimeout", "300000");
    // Without it the driver tries only one address. With it, it knocks again at a closed port.
    properties.setProperty(
        "TransparentNetworkIPResolution", String.valueOf(hasAlternatives(addresses.apply(host))));
    // Retries are ours, so that there is one policy and it can be cancelled.
    properties.setProperty("connectRetryCount", "0");
    // The driver goes on to the other addresses only while this much of the timeout is left.
    properties.setProperty("connectRetryInterval", "1");
    properties.putAll(Login.of(spec).defaults());
    properties.keySet().removeIf(name -> spec.property((String) name).isPresent());
    properties.putAll(spec.properties());
    Optional.ofNullable(spec.user()).ifPresent(user -> properties.setProperty("user", user));
    Optional.ofNullable(spec.password())
        .ifPresent(text -> properties.setProperty("password", text));
    return properties;
  }

  /** None if the name is unknown, which the driver goes on to report. */
  static List<InetAddress> resolve(String host) {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException unknown) {
      return List.of();
    }
  }

  /** A listener that spans subnets has several addresses of one family, of which one answers. */
  private static boolean hasAlternatives(List<InetAddress> addresses) {
    return addresses.stream().map(InetAddress::getClass).distinct().count() < addresses.size();
  }
}
