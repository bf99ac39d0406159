package io.tailrace.pipeline.file;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in {@code ${env:NAME}}, {@code ${file:path}} and a bundle's references. */
final class Placeholders {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{([^{}]*+)}");
  private static final Pattern REFERENCE =
      Pattern.compile("(var|bundle|resources|workspace)\\.[\\w.-]+");
  private static final int MAX_DEPTH = 20;

  private final Path folder;
  private final Map<String, String> environment;
  private final Function<String, Optional<String>> references;
  private final Map<String, String> resolved = new HashMap<>();

  /**
   * Fills in values of a file in that folder.
   *
   * @param references gives the text of {@code var.catalog} and its like
   */
  Placeholders(
      Path folder, Map<String, String> environment, Function<String, Optional<String>> references) {
    this.folder = folder;
    this.environment = environment;
    this.references = references;
  }

  String fill(String text, Place place) {
    return fill(text, place, 0);
  }

  private String fill(String text, Place place, int depth) {
    Matcher found = PLACEHOLDER.matcher(text);
    StringBuilder filled = new StringBuilder();
    while (found.find()) {
      String value = found.group(1) == null ? "${" : value(found.group(1).strip(), place, depth);
      found.appendReplacement(filled, Matcher.quoteReplacement(value));
      if (filled.length() > TextFile.MAX_BYTES) {
        throw place.error("this value grows past the limit of 4 MiB.", "Check its placeholders.");
      }
    }
    return found.appendTail(filled).toString();
  }

  private String value(String name, Place place, int depth) {
    String value = resolved.get(name);
    if (value == null) {
      value = resolve(name, place, depth);
      resolved.put(name, value);
    }
    return value;
  }

  /** What the environment or a file holds is taken as it is, and never filled in again. */
  private String resolve(String name, Place place, int depth) {
    if (name.startsWith("env:")) {
      String variable = name.substring("env:".length()).strip();
      String value = environment.get(variable);
      if (value == null) {
        throw place.error(
            "the environment variable " + variable + " is not set.", "Set it and run again.");
      }
      return value;
    }
    if (name.startsWith("file:")) {
      return content(name.substring("file:".length()).strip(), place);
    }
    if (!REFERENCE.matcher(name).matches()) {
      throw place.error(
          "this ${...} is neither ${env:NAME} nor ${file:path}.",
          "Use one of those, or write $${ where the value itself holds ${.");
    }
    if (depth == MAX_DEPTH) {
      throw place.error("${" + name + "} refers to itself.", "Give it a value of its own.");
    }
    Optional<String> value = references.apply(name);
    if (value.isEmpty()) {
      throw place.error(
          "${" + name + "} has no value in this file.",
          name.startsWith("var.")
              ? "Give it a default under variables, or set BUNDLE_VAR_%s."
                  .formatted(name.substring("var.".length()))
              : "Write the value in its place.");
    }
    return fill(value.get(), place, depth + 1);
  }

  private String content(String path, Place place) {
    try {
      // The line end that an editor or echo adds is no part of a secret.
      return TextFile.read(resolvePath(path, place), TextFile.MAX_BYTES)
          .replaceFirst("\\r?\\n\\z", "");
    } catch (TextFile.Unreadable e) {
      throw place.error("the file " + path + " " + e.getMessage() + ".", e.nextStep);
    }
  }

  /** A path as seen from the pipeline file's folder; {@code ~/} is the home folder. */
  Path resolvePath(String path, Place place) {
    try {
      return path.startsWith("~/")
          ? Path.of(System.getProperty("user.home"), path.substring(2))
          : folder.resolve(path).normalize();
    } catch (InvalidPathException e) {
      throw place.error(
          "this is not a valid path: " + e.getReason() + ".",
          "Correct it; for letters outside ASCII, run in a UTF-8 locale such as C.UTF-8.");
    }
  }
}
