package io.tailrace.pipeline.file;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** How a key that should not be there is spoken of. */
final class KeyNames {
  private static final Pattern WORDS = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_. -]{0,63}");
  private static final int LONGEST_COMPARED = 64;

  private KeyNames() {}

  /**
   * The key in quotes, unless it may be a piece of a password: inside braces, YAML takes what
   * follows a comma for a key with no value.
   */
  static String shown(String key, Node.Entry entry) {
    boolean valueless = entry.value() instanceof Node.Text text && text.text().isEmpty();
    boolean safe = WORDS.matcher(key).matches() && !valueless && !key.matches("(?i)password .*");
    return safe ? "'" + key + "'" : "on this line";
  }

  static String nearest(String key, Collection<String> known) {
    String typed =
        key.substring(0, Math.min(key.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    return known.stream()
        .min(Comparator.comparingInt(candidate -> distance(typed, candidate)))
        .orElseThrow();
  }

  /**
   * A key that holds the other, as {@code username} holds {@code user}, is as near as two typos.
   */
  private static int distance(String typed, String candidate) {
    int edits = LevenshteinDistance.getDefaultInstance().apply(typed, candidate);
    return typed.contains(candidate) || candidate.contains(typed) ? Math.min(edits, 2) : edits;
  }
}
