package io.tailrace.cli.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Joins the page, its style, its scripts and its data into one file.
 *
 * <p>Names and messages come from the source. They enter the page only as JSON, the script shows
 * them only as text, and the page's policy lets nothing else run or load.
 */
final class Page {
  private static final String CHARTS_BUILD =
      "/META-INF/maven/org.webjars.npm/chart.js/pom.properties";
  private static final String CHARTS = "/META-INF/resources/webjars/chart.js/%s/%s";
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  private Page() {}

  static String around(JsonNode data) {
    String style = resource("report.css");
    String library = chartLibrary();
    String script = resource("format.js") + resource("charts.js") + resource("report.js");
    Map<String, String> slots =
        Map.of(
            "policy",
            "default-src 'none'; base-uri 'none'; img-src data:; style-src %s; script-src %s %s"
                .formatted(hash(style), hash(library), hash(script)),
            "style",
            style,
            "library",
            library,
            "script",
            script,
            // Only a '<' can end the element. Half a surrogate pair could not be written as UTF-8.
            "data",
            Pattern.compile("[<\\p{Cs}]")
                .matcher(data.toString())
                .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0))));
    return SLOT.matcher(resource("report.html"))
        .replaceAll(slot -> Matcher.quoteReplacement(slots.get(slot.group(1))));
  }

  /** With its licence, since a report is passed on, and without the link to its source map. */
  private static String chartLibrary() {
    String version = resource(CHARTS_BUILD).replaceFirst("(?ms).*^version=(\\S+).*", "$1");
    return "/*\n%s*/\n%s"
        .formatted(
            resource(CHARTS.formatted(version, "LICENSE.md")),
            resource(CHARTS.formatted(version, "dist/chart.umd.min.js"))
                .replaceFirst("//# sourceMappingURL=\\S+", ""));
  }

  private static String hash(String text) {
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
      return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    } catch (NoSuchAlgorithmException everyJavaHasIt) {
      throw new IllegalStateException(everyJavaHasIt);
    }
  }

  /**
   * A browser drops carriage returns before it checks a hash, and a checkout may have added them.
   */
  private static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r", "");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
