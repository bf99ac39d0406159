package io.tailrace.cli.monitor;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code --listen}. An IPv6 host is in brackets. */
public record ListenAddress(String host, int port) {
  private static final Pattern FORM = Pattern.compile("(?:([\\w.-]+|\\[[\\w:.%]+]):)?(\\d{1,5})");
  private static final int HIGHEST_PORT = 65_535;

  public static ListenAddress parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > HIGHEST_PORT) {
      throw new TailraceException(
          ErrorCode.INVALID_USAGE,
          "--listen '%s' is not [HOST:]PORT.".formatted(text),
          "Write 9464 for this machine only, or 0.0.0.0:9464 for others too.");
    }
    return new ListenAddress(
        Objects.requireNonNullElse(parts.group(1), "127.0.0.1"), Integer.parseInt(parts.group(2)));
  }

  InetSocketAddress resolve() {
    return new InetSocketAddress(host, port);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
