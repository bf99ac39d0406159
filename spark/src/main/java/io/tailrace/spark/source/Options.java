package io.tailrace.spark.source;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options as text, and the spellings that they may have. Names ignore case. */
final class Options {
  private static final Logger LOG = LoggerFactory.getLogger(Options.class);

  private static final Set<String> SECRET = Set.of("connectionString", "password", "accessToken");

  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> unread = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  Options(Map<String, String> given) {
    given.forEach((name, value) -> values.put(name, Objects.requireNonNullElse(value, "")));
    unread.addAll(given.keySet());
  }

  /** As given, even if empty. */
  Optional<String> exact(String name) {
    unread.remove(name);
    return Optional.ofNullable(values.get(name));
  }

  /** Without outer spaces. An empty value counts as none. */
  Optional<String> text(String name) {
    return exact(name).map(String::strip).filter(value -> !value.isEmpty());
  }

  String required(String name, String example) {
    return text(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The option %s is required. Give %s.".formatted(name, example)));
  }

  /** Strict, so that a typo cannot turn a guard off. */
  boolean flag(String name, boolean otherwise) {
    return exact(name)
        .map(
            value ->
                switch (value.strip().toLowerCase(Locale.ROOT)) {
                  case "true", "1", "yes", "y" -> true;
                  case "false", "0", "no", "n" -> false;
                  default -> throw bad(name, "is neither true nor false");
                })
        .orElse(otherwise);
  }

  Optional<Long> number(String name, long least, long most) {
    return text(name)
        .map(
            value -> {
              if (!value.matches("[+-]?[0-9]{1,18}")
                  || Long.parseLong(value) < least
                  || Long.parseLong(value) > most) {
                throw bad(name, "is not a whole number from %s to %s".formatted(least, most));
              }
              return Long.parseLong(value);
            });
  }

  /** One of these words in any case, as it is spelled here. The first is the default. */
  String choice(String name, String... words) {
    String value = text(name).orElse(words[0]);
    return Stream.of(words)
        .filter(value::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> bad(name, "is not one of " + String.join(", ", words)));
  }

  boolean isAuto(String name) {
    return text(name).orElse("auto").equalsIgnoreCase("auto");
  }

  /** The problem is worded to follow the option's name and value. */
  IllegalArgumentException bad(String name, String problem) {
    return bad(name, SECRET.contains(name) ? "***" : values.getOrDefault(name, ""), problem);
  }

  static IllegalArgumentException bad(String name, String value, String problem) {
    return new IllegalArgumentException("The option %s='%s' %s.".formatted(name, value, problem));
  }

  void warnOfUnread() {
    if (!unread.isEmpty()) {
      LOG.warn("These options are unknown, and ignored: {}", String.join(", ", unread));
    }
  }
}
